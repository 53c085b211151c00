"""Public keys, built from their numbers: stock loaders refuse a curve that is spelled out."""

from functools import cache, lru_cache

from asn1crypto import keys
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from appliance.chip.errors import FaultError, parsing
from rules.flaws import Flaw

type PublicKey = rsa.RSAPublicKey | ec.EllipticCurvePublicKey

_RSA_BITS = range(2047, 16385)
_CURVES = (
    *(ec.SECP224R1(), ec.SECP256R1(), ec.SECP384R1(), ec.SECP521R1()),
    *(ec.BrainpoolP224R1(), ec.BrainpoolP256R1(), ec.BrainpoolP320R1()),
    *(ec.BrainpoolP384R1(), ec.BrainpoolP512R1()),
)


def unsupported(what: str) -> FaultError:
    return FaultError(Flaw.UNSUPPORTED_ALGORITHM, f"{what} is not supported.")


@cache
def _multiples_of_generator(curve: ec.EllipticCurve) -> list[ec.EllipticCurvePublicNumbers]:
    return [ec.derive_private_key(n, curve).public_key().public_numbers() for n in (1, 2, 3)]


def _is_spelled_out_by(curve: ec.EllipticCurve, spelled: keys.SpecifiedECDomain) -> bool:
    """OpenSSL does not tell a curve's equation, but three of its points settle it."""
    if spelled["order"].native != curve.group_order:
        return False
    prime, points = spelled["field_id"]["parameters"].native, _multiples_of_generator(curve)
    a, b = (int.from_bytes(spelled["curve"][name].native) for name in "ab")
    base = ec.EllipticCurvePublicKey.from_encoded_point(curve, spelled["base"].native)
    return (
        prime.bit_length() == curve.key_size
        and base.public_numbers() == points[0]
        and all((p.x**3 + a * p.x + b - p.y**2) % prime == 0 for p in points)
    )


@lru_cache(64)
def _curve(encoded: bytes) -> ec.EllipticCurve:
    parameters = keys.ECDomainParameters.load(encoded)
    for curve in _CURVES:
        if parameters.name == "named" and parameters.chosen.native == curve.name.lower():
            return curve
        if parameters.name == "specified" and _is_spelled_out_by(curve, parameters.chosen):
            return curve
    raise unsupported("The key's curve")


def public_key(encoded: bytes) -> PublicKey:
    """From a SubjectPublicKeyInfo. Raises FaultError."""
    with parsing("A public key"):
        info = keys.PublicKeyInfo.load(encoded)
        algorithm = info["algorithm"]["algorithm"].native
        if algorithm == "ec":
            curve = _curve(info["algorithm"]["parameters"].dump())
            return ec.EllipticCurvePublicKey.from_encoded_point(curve, info["public_key"].native)
        if algorithm not in ("rsa", "rsassa_pss"):
            raise unsupported(f"A key of the kind {algorithm}")
        numbers = info["public_key"].parsed
        # Some issuers leave out the zero byte that keeps a modulus positive.
        n, e = (int.from_bytes(numbers[name].contents) for name in ("modulus", "public_exponent"))
        if n.bit_length() not in _RSA_BITS:
            raise unsupported(f"An RSA key of {n.bit_length()} bits")
        return rsa.RSAPublicNumbers(e, n).public_key()


def key_name(key: PublicKey) -> str:
    return f"RSA-{key.key_size}" if isinstance(key, rsa.RSAPublicKey) else key.curve.name
