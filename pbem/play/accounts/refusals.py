"""Why something cannot be done with a player, a name or an address."""

from enum import StrEnum

from notation.messages import Message, msg, shortened
from pbem.play.events import Refusal, template


class NoSuchPlayer(Refusal):
    name: str
    is_for_challenge: bool = False

    def explain(self) -> Message:
        if self.is_for_challenge:
            return msg(
                "No player called {name} takes challenges here. Give an address instead.",
                name=shortened(self.name, 30),
            )
        return msg("There is no player called {name}.", name=shortened(self.name))


class NoAccount(Refusal):
    sentence = template("There is no account for this address.")


class AccountIsDeleted(Refusal):
    sentence = template("That account has been deleted.")


class PlayerIsBanned(Refusal):
    name: str
    sentence = template("{name} is banned. Lift the ban first.")


class NameTaken(Refusal):
    name: str
    sentence = template("The name {name} is taken.")


class NotBlocked(Refusal):
    name: str
    sentence = template("You have not blocked {name}. Give the name or address that you blocked.")


class AddressFault(StrEnum):
    INVALID = "invalid"
    SERVERS_OWN = "server's own"
    ALREADY_YOURS = "already yours"
    TAKEN = "taken"
    NOT_YOURS = "not yours"
    LAST = "last"
    TAKES_NO_MAIL = "takes no mail"


_SENTENCES = {
    AddressFault.INVALID: template("{address} is not an address that mail can be sent to."),
    AddressFault.SERVERS_OWN: template("That is this server's own address. Give a person's."),
    AddressFault.ALREADY_YOURS: template("{address} is already yours."),
    AddressFault.TAKEN: template("{address} already belongs to another player."),
    AddressFault.NOT_YOURS: template("{address} is not one of your addresses."),
    AddressFault.LAST: template("{address} is your only address. Add another before you remove it."),
    AddressFault.TAKES_NO_MAIL: template("No mail can be sent to {address} at present."),
}


class BadAddress(Refusal):
    address: str
    fault: AddressFault = AddressFault.INVALID

    def explain(self) -> Message:
        address = shortened(self.address)
        if self.fault is AddressFault.INVALID and not address:
            return msg("The address is missing.")
        return Message(_SENTENCES[self.fault], None, {"address": address})


class MembersOnly(Refusal):
    """Tells someone who is not a member that only members can play."""

    sentence = template(
        "Only members can play here, and your address is not a member's. "
        "To join, ask the person who runs the club."
    )


class NotAMember(Refusal):
    """Tells a member that the address which they want to invite is not a member's."""

    address: str
    sentence = template(
        "Only members can play here, and {address} is not a member's address. "
        "The person who runs the club can invite them."
    )
