"""The words that a lesson may only use once a step has introduced them."""

import re

from headscope.viz.lessons import lesson

COURSE = ("attention", "transformer", "gpt")

# A term that some step introduces is checked too, whether or not it is listed here.
JARGON = {
    "en": "token, embedding, query, key, head, layer, encoder, decoder, softmax, mask, logit, "
    "gradient, loss, parameter, residual sum, sublayer, feed-forward, self-attention, ReLU, RNN, "
    "cache, prompt",
    "ko": "토큰, 임베딩, Query, Key, Value, 헤드, 인코더, 디코더, softmax, 마스크, 로짓, 기울기, "
    "손실, 파라미터, 잔차 연결, 서브층, Feed-forward, Self-Attention, ReLU, RNN, 캐시, 프롬프트",
}


def uses(text, term):
    """In English, also as a plural. In Korean, at the start of a word, since particles follow."""
    stem = re.escape(term[:-1]) + "(y|ies)" if re.search("[^aeiou]y$", term) else re.escape(term)
    return bool(re.search(rf"(?<![a-z가-힣]){stem}(s|es)?(?![a-z])", text, re.IGNORECASE))


def untaught(language):
    """For each lesson and step number of the course, the terms that only later steps introduce."""
    course = [(x, *step) for x in COURSE for step in lesson(language, x).numbered()]
    waiting = {term.lower() for *_, step in course for term in step.terms}
    waiting |= {*JARGON[language].lower().split(", ")}
    found = {}
    for name, number, step in course:
        waiting = waiting - {term.lower() for term in step.terms}
        found[name, number] = waiting
    return found


def words_of(step):
    choices = [text for each in step.choices for text in (each.text, each.why)]
    return "\n".join([step.title, step.note, step.reading, step.to_try, step.answer, *choices])
