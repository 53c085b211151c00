"""Keys, certificates, CRLs and signed data, as real issuers encode them."""
