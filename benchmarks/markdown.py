"""A Markdown table, printed a row at a time so that long work shows its progress."""


def print_header(*headings: str) -> None:
    print_row(*headings)
    print_row(*["---"] * len(headings))


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)
