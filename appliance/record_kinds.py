"""What the audit log can be searched for. Apart from the log, so that the pages can offer them."""

KINDS = (
    *("verification", "ruling", "door", "abandoned", "case_viewed", "case_expired"),
    *("login", "logout", "read", "export", "account", "screen", "certificate"),
    *("change", "bundle_install", "bundle_rollback", "trust_import", "trust_remove"),
    *("start", "outage", "clock_set", "heartbeat", "pruned", "pictures_erased"),
)
DECISIONS = ("admit", "retry", "refer", "refuse")
