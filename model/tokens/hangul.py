"""Hangul syllables: their letters, their particles and their Revised Romanization."""

import re

_FIRST_SYLLABLE = ord("가")
_SYLLABLE = re.compile("[가-힣]")
_ANY_HANGUL = re.compile("[가-힣ㄱ-ㅣ\u1100-\u11ff]")

INITIALS = "g,kk,n,d,tt,r,m,b,pp,s,ss,,j,jj,ch,k,t,p,h".split(",")
VOWELS = "a ae ya yae eo e yeo ye o wa wae oe yo u wo we wi yu eu ui i".split()
_FINAL_LETTERS = " ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"
FINALS = ",k,k,k,n,n,n,t,l,k,m,l,l,l,p,l,m,p,p,t,t,ng,t,t,k,t,p,t".split(",")
# Before a vowel a final consonant is said with the next syllable: what stays|what moves.
_FINALS_BEFORE_VOWEL = (
    "| |g |kk k|s |n n|j |n |d |r l|g l|m l|b l|s l|t l|p |r |m |b p|s |s |ss ng| |j |ch |k |t |p |"
).split()
_NASAL = {"k": "ng", "t": "n", "p": "m"}
_ASPIRATED = {"g": "k", "d": "t", "j": "ch"}

# Each particle's form after a consonant, then after a vowel.
_FORMS = "은/는 이/가 을/를 과/와 으로/로 이랑/랑 아/야 이에요/예요 이었/였 이라/라"
PARTICLES = [forms.split("/") for forms in _FORMS.split()]


def has_hangul(text: str) -> bool:
    return _ANY_HANGUL.search(text) is not None


def common_syllables() -> str:
    """The 2,350 syllables of KS X 1001, which are those that EUC-KR writes in two bytes."""
    syllables = map(chr, range(_FIRST_SYLLABLE, ord("힣") + 1))
    return "".join(s for s in syllables if len(s.encode("euc-kr")) == 2)


def final_consonant(word: str) -> str:
    """The letter under the word's last syllable, or nothing."""
    return _FINAL_LETTERS[_letters(word[-1])[2]].strip() if _SYLLABLE.match(word[-1:]) else ""


def attach_particle(word: str, particle: str) -> str:
    """`particle`, given in either form, in the form that `word` asks for."""
    final = final_consonant(word)
    for after_consonant, after_vowel in PARTICLES:
        if particle in (after_consonant, after_vowel):
            like_vowel = not final or (final == "ㄹ" and after_vowel == "로")
            return word + (after_vowel if like_vowel else after_consonant)
    return word + particle


def particles_pattern() -> str:
    """A regular expression for the particles that end a word, each in a form that fits there."""
    open_syllables = "".join(map(chr, range(_FIRST_SYLLABLE, ord("힣") + 1, 28)))
    after_vowel = f"(?<=[{open_syllables}])(?:는|가|를|와|랑|예요)"
    after_consonant = f"(?<![{open_syllables}])(?:은|이|을|과|으로|이랑|이에요)"
    anywhere = "에|에서|에게|한테|께|께서|의|도|만|로|부터|까지|보다|처럼|하고|들|이다|입니다"
    return f"(?:{after_vowel}|{after_consonant}|{anywhere}){{1,3}}"


def romanise_name(name: str) -> str:
    """A given name is spelled syllable by syllable, without the sound changes between them."""
    return "".join(romanise(syllable)[0] for syllable in name).capitalize()


def romanise(text: str) -> list[str]:
    """One spelling for each character, so that any piece of a word can show its own part.

    Follows the sound changes that spelling alone decides. Other characters stay as they are.
    """
    spelled: list[str] = []
    onset: str | None = None  # set where the previous syllable changed this one's first sound
    for character, following in zip(text, text[1:] + " ", strict=False):
        if not _SYLLABLE.match(character):
            spelled.append(character)
            continue
        initial, vowel, final = _letters(character)
        start = INITIALS[initial] if onset is None else onset
        end, onset = FINALS[final], None
        if final and _SYLLABLE.match(following):
            end, onset = meet(final, following)
        spelled.append(start + VOWELS[vowel] + end)
    return spelled


def _letters(syllable: str) -> tuple[int, int, int]:
    index = ord(syllable) - _FIRST_SYLLABLE
    return index // (21 * 28), index // 28 % 21, index % 28


def meet(final: int, following: str) -> tuple[str, str]:
    """How a final consonant and the next syllable's first sound are said together."""
    initial, vowel, _ = _letters(following)
    letter, end, onset = _FINAL_LETTERS[final], FINALS[final], INITIALS[initial]
    if not onset:
        if VOWELS[vowel] == "i" and letter in "ㄷㅌ":
            return "", "j" if letter == "ㄷ" else "ch"
        stays, moves = _FINALS_BEFORE_VOWEL[final].split("|")
        return stays, moves
    if letter == "ㄷ" and following == "히":
        return "", "ch"
    if letter in "ㅎㄶㅀ" and onset in _ASPIRATED:
        return "" if letter == "ㅎ" else end, _ASPIRATED[onset]
    if (end, onset) in {("l", "r"), ("n", "r"), ("l", "n")}:
        return "l", "l"
    if onset in ("n", "m", "r"):
        return _NASAL.get(end, end), "m" if onset == "m" else "n"
    return end, onset
