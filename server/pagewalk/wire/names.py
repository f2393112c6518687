"""A file's name as one word. guest/apps/storage/file_name.h says how."""

DIGITS = "\0abcdefghijklmnopqrstuvwxyz0123456789._-"
LONGEST = 12


def pack_name(text: str) -> int:
    """Letter case does not count. Raises ValueError with a message for the user."""
    name = text.lower()
    if not 1 <= len(name) <= LONGEST or not set(name) <= set(DIGITS[1:]):
        raise ValueError(
            f"A file's name has 1 to {LONGEST} letters, digits, dots, dashes or underscores."
        )
    return sum(DIGITS.index(each) * int(len(DIGITS) ** at) for at, each in enumerate(name))


def unpack_name(word: int) -> str:
    text = ""
    while word:
        word, digit = divmod(word, len(DIGITS))
        text += DIGITS[digit].replace("\0", "?")
    return text
