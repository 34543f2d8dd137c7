"""Write a failure as one .cu file and one command that show it without warpcheck, with a draft bug report."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from warpcheck.commands.subject_options import add_subject_options, subject_from
from warpcheck.console import out, printable
from warpcheck.reproducing.dossier import claim_folder, write_dossier
from warpcheck.reproducing.specimen import SOURCE_NAME, Specimen, take_specimen
from warpcheck.triage.subject import brief


def configure(parser: ArgumentParser) -> None:
    add_subject_options(parser)
    parser.add_argument("-o", "--out", type=Path, metavar="DIR", help="a new folder (default: named after the case)")


def folder_from(arguments: Namespace, prefix: str) -> Path:
    return claim_folder(arguments.out or Path(f"{prefix}-{Path(arguments.case).stem}"))


def hand_over(folder: Path, specimen: Specimen, good: str | None = None) -> None:
    command = write_dossier(folder, specimen, good)
    out.print(printable(brief(specimen.failure)))
    out.print(
        printable(f"Wrote {folder / SOURCE_NAME} and {folder / 'report.md'}. {folder / 'repro.sh'} runs:\n{command}")
    )


def execute(arguments: Namespace) -> int:
    folder = folder_from(arguments, "repro")
    subject, _ = subject_from(arguments)
    hand_over(folder, take_specimen(subject))
    return 0
