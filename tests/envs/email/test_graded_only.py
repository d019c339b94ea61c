import pytest

from envcore import InvalidInputError
from envcore.envs.email.files.collection import import_mail
from envcore.formats.inputs.sources import Source


def test_a_partly_labelled_collection_is_played_on_its_graded_emails_alone(service):
    rows = "".join(
        f"Q{n},Where is parcel {n}?,{'support' * (n % 5 == 0)},train\n" for n in range(30)
    )
    import_mail(
        service.store,
        [Source.of_bytes("m.csv", f"subject,body,category,split\n{rows}".encode())],
        "some",
    )

    def graded(**options):
        episodes = (
            service.start("email", {"collection": "some", "seed": n, **options}, "python")
            for n in range(8)
        )
        return {len(episode.scenario.hidden["gold"]) for episode in episodes}

    assert graded(task_id=1, graded_only=True) == {3} != graded(task_id=1)
    with pytest.raises(InvalidInputError, match="No email of the train split has gold"):
        graded(task_id=3, graded_only=True)
