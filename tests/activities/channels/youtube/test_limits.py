import pytest

from studiobay.base.problems import Refusal


def test_a_listing_at_every_limit_passes(bench):
    tags = ["a b" + "c" * 245, "d" * 249]
    assert bench.foresee(bench.publish, channel="yt", title="é" * 100, description="é" * 2500, tags=tags, category=27)


def test_every_breach_is_reported_at_once(bench, youtube):
    with pytest.raises(Refusal) as refused:
        bench.foresee(
            bench.publish,
            channel="yt",
            title="<" + "é" * 100,
            description="é" * 2500 + ">",
            tags=["a b" + "c" * 245, "d" * 250],
            category="Educaton",
        )
    assert [str(problem) for problem in refused.value.problems] == [
        "The title has 101 characters; YouTube takes 100. Shorten it.",
        "The description has 5,001 bytes; YouTube takes 5,000. Shorten it.",
        "The list of tags has 501 characters, counting commas and quotes; YouTube takes 500. Shorten it.",
        "YouTube takes no `<` or `>` in the title. Use words, or another sign.",
        "YouTube takes no `<` or `>` in the description. Use words, or another sign.",
        "YouTube has no category `Educaton`. Did you mean `Education`?",
    ]
    assert youtube.requests == []


async def test_an_episode_that_is_too_long_never_reaches_the_gate(bench):
    await bench.render(seconds=12 * 3600 + 1)
    with pytest.raises(Refusal, match="lasts 12:00:01"):
        await bench.begin(bench.publish, channel="yt")
