"""Signs outgoing mail with DKIM."""

import base64
from pathlib import Path

import dkim
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey, RSAPublicNumbers
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from dkim import crypto

from pbem.settings import SettingsError

# One-click unsubscribing counts only if its two headers are signed (RFC 8058).
_SIGNED = (
    b"from to reply-to subject date message-id in-reply-to references mime-version content-type "
    b"auto-submitted list-unsubscribe list-unsubscribe-post"
)


class Signer:
    """Signs mail with one RSA key. Making one raises `SettingsError` if the key cannot be used."""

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
        """The size of the key."""
        return self._public_key().key_size

    def dns_record(self) -> str:
        """Returns the text of the DNS record that publishes the public key."""
        public = self._public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        return f"v=DKIM1; k=rsa; p={base64.b64encode(public).decode()}"

    def _public_key(self) -> RSAPublicKey:
        key = crypto.parse_pem_private_key(self._key)
        return RSAPublicNumbers(key["publicExponent"], key["modulus"]).public_key()

    def sign(self, message: bytes) -> bytes:
        """Returns the message with a DKIM-Signature header in front."""
        signature: bytes = dkim.sign(
            message,
            *self._identity,
            self._key,
            canonicalize=(b"relaxed", b"relaxed"),
            include_headers=_SIGNED.split(),
        )
        return signature + message
