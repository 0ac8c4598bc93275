"""What the desk's customers write in about, and what the desk's policy says of each."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Situation:
    queue: str
    weight: int
    decision: str
    """What the policy says."""
    exceptions: float
    """How often people decide the other way."""
    partial: float = 0.0
    """How often people who refund pay only a part."""
    order_status: str = "delivered"
    """What the order system shows when the ticket arrives."""
    subjects: tuple[str, ...]
    complaints: tuple[str, ...]


ITEMS = {
    "kettle": 35, "desk lamp": 42, "rain jacket": 95, "backpack": 60, "headphones": 130, "blender": 75,
    "yoga mat": 25, "coffee grinder": 85, "bike helmet": 55, "wool blanket": 70, "tent": 240, "monitor": 310,
    "frying pan": 38, "keyboard": 90, "suitcase": 160, "water bottle": 18, "speaker": 110, "office chair": 280,
}  # fmt: skip
GREETINGS = ("Hello,", "Hi,", "Good morning,", "Dear support,", "Hi there,", "", "", "")
REQUESTS = (
    "Please refund me.", "I would like my money back.", "Can I get a refund?", "Could you refund the {amount}?",
    "I expect a full refund.", "Please put the money back on my card.", "What can you do about it?",
)  # fmt: skip
CLOSINGS = (
    "Thanks.", "Thank you for your help.", "I have ordered from you for years.", "This is rather frustrating.",
    "It was meant as a gift.", "Hoping to hear from you soon.", "Sent from my phone", "", "", "",
)  # fmt: skip

NOT_RECEIVED = Situation(
    queue="delivery", weight=4, decision="approve", exceptions=0.01, order_status="left outside",
    subjects=("Marked delivered, not here", "Cannot find my parcel", "Delivered where?"),
    complaints=(
        "Your email says the {item} was delivered on {weekday}, but I cannot find it anywhere.",
        "The app shows my {item} as delivered. There is nothing at the door or with the neighbours.",
        "According to the courier the {item} was handed over on {weekday}. Nobody here has seen it.",
    ),
)  # fmt: skip

SITUATIONS = (
    Situation(
        queue="delivery", weight=13, decision="approve", exceptions=0.006, order_status="lost",
        subjects=("Parcel never arrived", "Where is my {item}?", "Lost in the post"),
        complaints=(
            "Tracking for my {item} has not moved in {days} days and the courier says it is lost.",
            "My {item} never arrived. The depot told me on {weekday} that they cannot trace the parcel.",
            "It has been {days} days, and the carrier has now declared the {item} lost in transit.",
        ),
    ),
    Situation(
        queue="delivery", weight=11, decision="approve", exceptions=0.006, partial=0.45,
        subjects=("Arrived damaged", "Crushed box", "Broken on arrival"),
        complaints=(
            "The box was crushed and the {item} inside is damaged. Photos attached.",
            "My {item} came on {weekday} in soaked, torn packaging and is ruined.",
            "The driver dropped the parcel, and the {item} was broken when I unpacked it.",
        ),
    ),
    Situation(
        queue="delivery", weight=15, decision="deny", exceptions=0.006,
        subjects=("Late delivery", "A day late", "Slow shipping"),
        complaints=(
            "The {item} is fine and I am keeping it, but it came a day later than the estimate.",
            "You promised {weekday} and it turned up the day after. Nothing wrong with the {item} itself.",
            "Delivery was slower than I hoped. The {item} is in good order and I will keep it.",
        ),
    ),
    # These two read alike. Only the order system can tell them apart.
    NOT_RECEIVED,
    replace(NOT_RECEIVED, decision="deny", order_status="signed for"),
    Situation(
        queue="returns", weight=13, decision="approve", exceptions=0.008,
        subjects=("Faulty {item}", "Not as it should be", "Defect"),
        complaints=(
            "The {item} developed a fault after only {days} days of normal use.",
            "There is a manufacturing defect in the {item}: it came apart on first use.",
            "My {item} was faulty straight out of the box on {weekday}.",
        ),
    ),
    Situation(
        queue="returns", weight=7, decision="approve", exceptions=0.008,
        subjects=("Wrong item", "Not what I ordered", "Mix-up"),
        complaints=(
            "I ordered the {item} and you sent the wrong product entirely.",
            "The label says {item}, but the wrong model was in the box.",
        ),
    ),
    # The policy says no, but people often make a goodwill exception.
    Situation(
        queue="returns", weight=10, decision="deny", exceptions=0.13,
        subjects=("Changed my mind", "No longer needed", "Return request"),
        complaints=(
            "I have used the {item} for a few months and have changed my mind about it.",
            "I bought the {item} last season, used it a lot, and no longer need it.",
            "The {item} is well used and the box is gone, but I have gone off the colour.",
        ),
    ),
    Situation(
        queue="billing", weight=14, decision="approve", exceptions=0.004, order_status="charged twice",
        subjects=("Charged twice", "Double payment", "Duplicate charge"),
        complaints=(
            "My statement shows two charges of {amount} for one {item}.",
            "Checkout froze on {weekday}, and you billed me twice for the {item}.",
            "There is a duplicate payment for my {item}. I only ordered one.",
        ),
    ),
    Situation(
        queue="billing", weight=4, decision="deny", exceptions=0.02,
        subjects=("Price dropped", "Now on sale", "Forgot my voucher"),
        complaints=(
            "The {item} went on sale {days} days after I paid full price.",
            "I forgot to enter my voucher when I bought the {item}, and it has since expired.",
        ),
    ),
    Situation(
        queue="billing", weight=4, decision="escalate", exceptions=0.02,
        subjects=("I did not order this", "Unknown charge", "Card misused"),
        complaints=(
            "Someone used my card to buy the {item}. I think my account was hacked.",
            "I do not recognise this charge of {amount}, and have reported it to my bank as fraud.",
        ),
    ),
)  # fmt: skip
