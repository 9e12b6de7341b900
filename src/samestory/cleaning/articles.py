"""Clean one article, knowing nothing of any other."""

from dataclasses import replace

from samestory.article import Article
from samestory.cleaning.bodies import trim_body
from samestory.cleaning.characters import repair, repair_line
from samestory.cleaning.notices import PROBLEMS, notice_kind, suspect
from samestory.cleaning.titles import trim_title


def clean(article: Article) -> Article:
    """A cleaned copy, with `problem` set where there is no article."""
    title = trim_title(repair_line(article.title), article.source, article.url)
    description = trim_body(repair(article.description), "")
    text = trim_body(repair(article.text), title)
    problem = article.problem
    if suspect(text) and (kind := notice_kind(text)):
        text = ""
        if len(title.split()) < 4:
            problem = problem or PROBLEMS[kind]
    if title == "[Removed]" or not (title or description or text):
        problem = problem or "nothing to read"
    return replace(article, title=title, description=description, text=text, problem=problem)
