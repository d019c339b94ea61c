"""Importing ten times the messages should take ten times as long, in the same memory."""

import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.command import print_growth, timed
from envcore.envs.email.builtin import built_in_mail

SIZES = (1, 5_000, 50_000)


def write_mbox(path, count):
    with path.open("w", encoding="utf-8") as mbox:
        for number, email in enumerate(islice(cycle(built_in_mail().by_id.values()), count)):
            mbox.write(
                f"From {email['sender']} Mon Mar  1 09:00:00 2027\n"
                f"From: {email['sender']}\nSubject: {email['subject']}\n"
                f"Message-ID: <{number}@example.com>\nContent-Type: text/plain; charset=utf-8\n\n"
                f"{email['email_text']}\n\n"
            )


def run_import(folder, count):
    """Seconds and peak megabytes of the whole command."""
    path = folder / f"{count}.mbox"
    write_mbox(path, count)
    report, *cost = timed(folder / f"{count}.db", "import", "mail", path, "--name", "bulk")
    if (added := report["added"]) != count:
        sys.exit(f"Only {added} of {count} messages were imported.")
    return cost


def main():
    with tempfile.TemporaryDirectory() as folder:
        results = [run_import(Path(folder), count) for count in SIZES]
    for count, (seconds, megabytes) in zip(SIZES, results, strict=True):
        print(f"{count:6,} messages  {seconds:5.2f} s  {megabytes:4.0f} MB")
    print_growth(results)


if __name__ == "__main__":
    main()
