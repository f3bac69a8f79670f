"""DKIM."""

import base64
from pathlib import Path

import dkim
from dkim import asn1, crypto

from pbem.settings import SettingsError

# One-click unsubscribing counts only if its two headers are signed (RFC 8058).
_SIGNED = (
    b"from to reply-to subject date message-id in-reply-to references mime-version content-type "
    b"auto-submitted list-unsubscribe list-unsubscribe-post"
)
_RSA = bytes.fromhex("2a864886f70d010101")  # its object identifier


class Signer:
    def __init__(self, key_file: Path, selector: str, domain: str) -> None:
        self._identity = (selector.encode(), domain.encode())
        try:
            self._key = key_file.read_bytes()
            self.sign(b"From: trial@localhost\r\n\r\n")
        except OSError as error:
            raise SettingsError(f"PBEM_DKIM_KEY: the file cannot be read: {error.strerror}.") from None
        except (dkim.DKIMException, ValueError, IndexError):
            raise SettingsError(
                "PBEM_DKIM_KEY: the file must hold an RSA private key in PEM, with no password."
            ) from None

    @property
    def bits(self) -> int:
        return int(crypto.parse_pem_private_key(self._key)["modulus"]).bit_length()

    def dns_record(self) -> str:
        """The public half of the key."""
        key = crypto.parse_pem_private_key(self._key)
        numbers = [key["modulus"], key["publicExponent"]]
        integers = [(asn1.INTEGER, each.to_bytes(each.bit_length() // 8 + 1)) for each in numbers]
        algorithm = (asn1.SEQUENCE, [(asn1.OBJECT_IDENTIFIER, _RSA), (asn1.NULL, None)])
        public = (asn1.BIT_STRING, b"\0" + asn1.asn1_build((asn1.SEQUENCE, integers)))
        encoded = base64.b64encode(asn1.asn1_build((asn1.SEQUENCE, [algorithm, public])))
        return f"v=DKIM1; k=rsa; p={encoded.decode()}"

    def sign(self, message: bytes) -> bytes:
        signature: bytes = dkim.sign(
            message,
            *self._identity,
            self._key,
            canonicalize=(b"relaxed", b"relaxed"),
            include_headers=_SIGNED.split(),
        )
        return signature + message
