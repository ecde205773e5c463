"""What gets written: the texts of numbers, and words."""

from inkdigit.synthesis.chance import Chance

DIGITS = "0123456789"
COMMON_WORDS = (
    "Total Name Date No Nr Marks Score Sum absent Abs nil none yes no NA n/a kg cm mm ml Page Roll Class Sign only "
    "one two three four five six seven eight nine ten Q Qn Ans AB ok good see Jan Feb Mar May Oct Rs Tel Age Weight"
)
# Digits among other characters, which are no number either.
LABELS = (
    "Q{}",
    "Q{}",
    "Q{} ({})",
    "({})",
    "({})",
    "{})",
    "[{}]",
    "{}a",
    "A{}",
    "No.{}",
    "{}:{}",
    "{}%",
    "{}+{}",
    "{}x{}",
    "{}={}",
)
LETTERS = "eeeeaaaiiiooouuyttnnnrrrssllhhddccmmppffggbbwvkjxzq"
LIKE_DIGITS = set("oOlIiSsZzgqbBGDQTJjyYt")  # a handwritten word of only these could as well be a number
LIKE_A_DIGIT = set("CcUuLfpPadeh")  # and so could one of these alone


def number(chance: Chance) -> str:
    kind = chance.among(
        {"digit": 20, "whole": 23, "long": 3, "decimal": 27, "thousands": 7, "half": 17, "slash": 3.5, "dashed": 1.5}
    )
    if kind == "digit":
        text = chance.choice(DIGITS)
    elif kind == "whole":
        text = digits(chance, chance.choice([2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6]))
    elif kind == "long":
        return digits(chance, round(chance.ratio(7, 20.4)))
    elif kind == "decimal" and chance.maybe(0.35):
        text = chance.choice(DIGITS) + chance.choice("..,") + chance.choice(["5", "5", digits(chance, 2)])
    elif kind == "decimal":
        whole = chance.choice(["0", "", *[digits(chance, count) for count in (1, 1, 1, 2, 2, 2, 2, 3, 3, 4)]])
        text = whole + (chance.choice(".,") if whole else ".") + digits(chance, chance.choice([1, 1, 1, 2, 2, 3]))
    elif kind == "thousands":
        groups = [digits(chance, 3) if chance.maybe(0.75) else "000" for _ in range(1 + chance.maybe(0.1))]
        between, decimal = (".", ",") if chance.maybe(2 / 3) else (",", ".")
        text = between.join([str(int(chance.ratio(1, 999))), *groups])
        text += (decimal + digits(chance, 2)) * chance.maybe(0.08)
    elif kind == "half":
        return (
            chance.among({"": 1.4, chance.choice(DIGITS[1:] + "12233445"): 8, str(chance.randint(10, 99)): 0.7}) + "½"
        )
    elif kind == "slash":
        parts = [
            str(chance.randint(0, 31)),
            chance.choice(["5", "10", "10", "20", "25", "50", "100", digits(chance, 2)]),
        ]
        return "/".join(parts + [digits(chance, chance.choice([2, 4]))] * chance.maybe(0.15))
    else:
        return "-".join(digits(chance, chance.randint(1, 4)) for _ in range(chance.choice([2, 2, 3])))
    return "-" * chance.maybe(0.06) + text


def amount(chance: Chance) -> str:
    """Of money, often round."""
    count = chance.choice([3, 4, 4, 4, 5, 5, 5, 6, 7])
    zeros = min(chance.choice([0, 0, 0, 1, 2, 3, 3, 4]), count - 1)
    text = chance.choice(DIGITS[1:] + "112") + digits(chance, count - 1 - zeros) + "0" * zeros
    return f"{int(text):,}".replace(",", chance.choice([".", ".", ".", ",", "", "", ""]))


def digits(chance: Chance, count: int) -> str:
    """Zeros, ones and runs of one digit are commoner than chance would make them, as they are on paper."""
    text = ""
    for _ in range(count):
        text += text[-1] if text and chance.maybe(0.1) else chance.choice(DIGITS + ("001" if text else "11"))
    return text


def word(chance: Chance, printed: bool = False) -> str:
    if chance.maybe(0.2):
        return chance.choice(LABELS).format(
            *(chance.choice([chance.randint(1, 9), chance.randint(10, 59)]) for _ in range(2))
        )
    while True:
        made_up = "".join(chance.choices(LETTERS, k=chance.choice([1, 1, 1, 2, 2, 3, 3, 4, 5, 6, 8])))
        text = chance.choice(COMMON_WORDS.split()) if chance.maybe(0.3) else made_up
        text = chance.choice([text, text, text.capitalize(), text.upper()])
        if not (set(text) <= set("oOlI") if printed else set(text) <= LIKE_DIGITS or text in LIKE_A_DIGIT):
            return text
