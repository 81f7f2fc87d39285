from studiobay.base.paging import whole
from studiobay.messages.requests import ViewRequest
from studiobay_activities.projects import view
from studiobay_activities.tools.titles import AddTitleCard
from studiobay_engine import Engine


async def test_the_pages_of_a_revision_are_worked_out_once(tmp_path, monkeypatch):
    worked_out, work_out = [], view._whole
    monkeypatch.setattr(view, "_whole", lambda project: worked_out.append(project.revision) or work_out(project))
    async with Engine(f"sqlite:///{tmp_path}/store.db", tools=[AddTitleCard()]) as engine:
        session, first = engine.session("p"), ViewRequest(project="p", limit=1)

        async def show(request):
            return await view.show_project(engine.store, engine.media, request)

        for id in "abc":
            await session.call("add_title_card", {"text": id, "id": id})
        assert [clip.id for clip in (await whole(show, first)).clips] == ["a", "b", "c"]
        assert worked_out == [3]

        await show(first)
        await session.call("add_title_card", {"text": "d", "id": "d", "before": "b"})
        assert [clip.id for clip in (await show(first.model_copy(update={"after": 1}))).clips] == ["d"]
