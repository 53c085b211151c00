"""The trust store, through its commands."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest
from asn1crypto import pem

from appliance.audit.log import AuditError, AuditLog
from appliance.chip.pki.certificates import parse_certificate
from appliance.chip.trust import keeping
from appliance.chip.trust.changes import RefusalError
from appliance.chip.trust.coverage import holdings, stale
from appliance.chip.trust.sources import source_of
from appliance.chip.trust.store import Purpose, TrustError, open_store
from appliance.errors import BordergateError
from appliance.unit.home import Home
from export.synth.pki import Signer, Utopia
from tests.support import TODAY, cli, saved, trusting

DAY = timedelta(1)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture(scope="module")
def others():
    return [Utopia(TODAY, country=country).root for country in ("XA", "XB", "XC")]


def take(home, data, **options):
    return keeping.import_source(home, source_of(data), TODAY, **options)


def countries(store):
    return [each.country for each in holdings(store, TODAY) if each.anchors_chips]


def test_a_list_is_imported_listed_audited_replaced_and_removed(home, utopia, others, tmp_path):
    def trust(*args):
        return cli(home, "trust", *args, "--json", *["--today", TODAY] * (args[0] != "remove"))

    assert trust("list").rows == []
    lists = {
        "old.ml": utopia.list_signer.master_list(others[:2], TODAY - DAY),
        "new.ml": pem.armor("CMS", utopia.list_signer.master_list(others[1:], TODAY)),
    }
    saved(tmp_path, lists | {"root.cer": utopia.root.der})
    old, new = (tmp_path / name for name in lists)
    assert "Name its root with --root" in trust("import", old).rows[0]["error"]
    [change] = trust("import", old, "--root", tmp_path / "root.cer").rows
    assert change["added"] == {"country_signer": 2, "list_root": 1}
    done = trust("import", new, old)
    assert done.returncode == 2
    assert done.rows[0]["removed"] == done.rows[0]["added"] == {"country_signer": 1}
    assert "An older list never replaces a newer one" in done.rows[1]["error"]
    held = {row["country"]: row["purposes"] for row in trust("list").rows}
    assert held == {"UT": ["list_root"], "XB": ["country_signer"], "XC": ["country_signer"]}
    assert "Stale: the UT list" in cli(home, "trust", "list", "--today", TODAY + 181 * DAY).stdout
    assert trust("remove", "ut").rows[0]["removed"] == {"country_signer": 2}
    records = [r for r in cli(home, "audit", "list", "--json").rows if r["kind"] != "change"]
    assert [each["kind"] for each in records] == ["trust_import", "trust_import", "trust_remove"]
    assert records[-1]["after"] == open_store(home.trust).sha256
    assert "trust_remove" in cli(home, "audit", "list").stdout


def test_a_list_needs_a_sound_signature_and_a_fit_signer_under_the_root(utopia, others):
    root, good = parse_certificate(utopia.root.der), utopia.list_signer.master_list(others, TODAY)
    assert countries(trusting(good, root=root)) == ["XA", "XB", "XC"]
    swapped = good.replace(others[0].der + others[1].der, others[1].der + others[0].der)
    for data, cause in [
        (swapped, "changed after it was signed"),
        (Utopia(TODAY).list_signer.master_list(others, TODAY), "not certified by"),
        (utopia.document_signer.master_list(others, TODAY), "not certified to sign master lists"),
    ]:
        with pytest.raises(RefusalError, match=cause):
            trusting(data, root=root)
    with pytest.raises(RefusalError, match="expired"):
        trusting(good, root=root, today=TODAY + 3651 * DAY)
    with pytest.raises(RefusalError, match="revoked"):
        trusting(utopia.root.crl(TODAY, [utopia.list_signer]), good, root=root)
    with pytest.raises(RefusalError, match="no list root"):
        trusting(utopia.root.der, good)


def test_each_certificate_gets_one_purpose_that_it_is_fit_for(utopia):
    entries = trusting(utopia.trusted()).contents.entries
    assert [each.purpose for each in entries] == ["country_signer", "seal_signer"]
    for signer, purpose in [
        (utopia.document_signer, None),
        (utopia.document_signer, Purpose.COUNTRY_SIGNER),
        (utopia.seal_signer, Purpose.LIST_ROOT),
        (utopia.root, Purpose.SEAL_SIGNER),
    ]:
        with pytest.raises(RefusalError, match=r"CA certificate|no seal signer"):
            trusting(signer.der, purpose=purpose)


def test_a_crl_needs_its_issuer_and_never_gives_way_to_an_older_one(utopia):
    store = trusting(utopia.root.der, utopia.root.crl(TODAY, [utopia.document_signer], 5))
    for data, cause in [
        (utopia.root.crl(TODAY - DAY, number=4), "older CRL never"),
        (utopia.root.crl(TODAY - DAY, number=6), "older CRL never"),
        (utopia.root.crl(TODAY + DAY, number=4), "older CRL never"),
        (Utopia(TODAY).root.crl(TODAY + DAY), "Import its country signer first"),
        (utopia.root.crl(TODAY + DAY)[:-2] + b"\0\0", "not signed by"),
    ]:
        with pytest.raises(RefusalError, match=cause):
            trusting(data, held=store)
    [crl] = trusting(utopia.root.crl(TODAY, number=6), held=store).contents.crls.values()
    assert (crl.number, crl.serials) == (6, {utopia.document_signer.certificate.serial_number})
    assert (stale(store, TODAY + 90 * DAY), stale(store, TODAY + 91 * DAY)) == ([], ["the UT CRL"])


def test_a_crl_from_the_future_is_not_fresh_and_holds_up_no_other(utopia):
    store = trusting(utopia.root.der, utopia.root.crl(TODAY + 400 * DAY))
    assert stale(store, TODAY) == ["the UT CRL"]
    assert stale(trusting(utopia.root.crl(TODAY, number=2), held=store), TODAY) == []


def test_revoking_a_lists_signer_takes_its_list_away(utopia, others):
    listed, root = utopia.list_signer.master_list(others, TODAY), parse_certificate(utopia.root.der)
    store = trusting(listed, utopia.root.crl(TODAY, [utopia.seal_signer]), root=root)
    assert countries(store) == ["XA", "XB", "XC"]
    assert countries(trusting(utopia.root.crl(TODAY, [utopia.list_signer], 2), held=store)) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_pem_is_read_as_editors_and_mail_leave_it(utopia, encoding):
    text = "Utopia's signers:\n\n" + utopia.trusted().decode().replace("\n", " \r\n  ")
    assert (
        trusting(text.encode(encoding)).contents.entries
        == trusting(utopia.trusted()).contents.entries
    )


def test_a_file_is_imported_whole_or_not_at_all(home, utopia, others, monkeypatch):
    before = take(home, utopia.trusted()).after
    assert take(home, utopia.root.der).added == {}
    mixed = b"".join(pem.armor("CERTIFICATE", e.der) for e in (others[0], utopia.document_signer))
    with pytest.raises(RefusalError):
        take(home, mixed)

    def full(*_):
        raise AuditError("the disk is full")

    monkeypatch.setattr(AuditLog, "append", full)
    with pytest.raises(AuditError):
        take(home, others[0].der)
    assert open_store(home.trust).sha256 == before


def test_imports_at_once_lose_nothing(home, others):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda each: take(home, each.der), others))
    assert countries(open_store(home.trust)) == ["XA", "XB", "XC"]


def test_a_certificate_or_crl_is_removed_by_its_digest(home, utopia):
    take(home, utopia.trusted())
    with pytest.raises(RefusalError, match="at least 8 digits"):
        keeping.remove(home, "")
    [crl] = open_store(home.trust).contents.crls.values()
    assert keeping.remove(home, crl.sha256[:16]).crls == ["UT"]
    keeping.remove(home, parse_certificate(utopia.root.der).sha256[:8].upper())
    assert [each.purpose for each in open_store(home.trust).contents.entries] == ["seal_signer"]


@pytest.mark.parametrize(("days", "status"), [(91, "valid"), (90, "expiring"), (-1, "expired")])
def test_the_list_shows_what_is_expiring(utopia, days, status):
    root = Signer.self_signed(utopia.terms("CA", is_ca=True, valid_until=TODAY + days * DAY))
    assert [each.status for each in holdings(trusting(root.der), TODAY)] == [status]


def test_a_bundles_store_cannot_be_changed(home, utopia, tmp_path):
    with pytest.raises(BordergateError, match="bundle is signed"):
        take(Home(home.path, tmp_path), utopia.root.der)


def test_the_first_stored_format_opens_whole_and_a_later_one_is_refused(home):
    shutil.copytree(Path(__file__).parent / "stored/trust-1", home.trust)
    store = open_store(home.trust)
    held = [(each.country, each.purposes, each.status) for each in holdings(store, TODAY)]
    assert sorted(held) == [
        ("UT", ["country_signer", "list_root"], "valid"),
        ("UT", ["seal_signer"], "revoked"),
    ]
    assert store.contents.master_lists["UT"].signed_at.date() == TODAY
    path = home.trust / "store.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    with pytest.raises(TrustError, match="later version"):
        open_store(home.trust)
