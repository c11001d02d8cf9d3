#!/usr/bin/env python3
"""Draws docs/picture.svg from two screens of the real program.

pip install pyte && cargo build --release && .ci/picture.py target/release/hwtutor
"""

import fcntl
import html
import itertools
import os
import pty
import re
import select
import struct
import subprocess
import sys
import tempfile
import termios
from pathlib import Path

import pyte

COLUMNS, ROWS = 80, 24
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 17, 12
QUIET_SECONDS = 0.7
RIGHT = "\x1b[C"
SCENES = {
    "systolic/wavefront": ["1\r", RIGHT * 6],
    "coalescing/watch": ["1\r", RIGHT * 2],
}
FONT = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14"'
BACKGROUND, FOREGROUND = "#16181d", "#d7dae0"
PALETTE = {
    "red": "#ef6b73",
    "green": "#7fd88f",
    "brown": "#e5c07b",
    "blue": "#61afef",
    "magenta": "#c792ea",
    "cyan": "#56c7d6",
    "brightblack": "#7f8794",
}


def capture(program: str, place: str, keys: list[str]) -> pyte.Screen:
    screen = pyte.Screen(COLUMNS, ROWS)
    stream = pyte.ByteStream(screen)
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    with tempfile.TemporaryDirectory() as home:
        tutor = subprocess.Popen(
            [program, "--adapter", "none", "open", place],
            stdin=theirs,
            stdout=theirs,
            env={"HOME": home, "LANG": "C.UTF-8", "TERM": "xterm"},
            start_new_session=True,
        )
        for key in ["", *keys]:
            os.write(ours, key.encode())
            while select.select([ours], [], [], QUIET_SECONDS)[0]:
                stream.feed(os.read(ours, 65536))
        if tutor.poll() is not None:
            sys.exit(f"{program} could not show {place}")
        tutor.terminate()
        tutor.wait()
    return screen


def look(cell: pyte.screens.Char) -> tuple[str, bool, bool]:
    return cell.fg, cell.bold, cell.reverse


def draw_row(screen: pyte.Screen, row: int) -> list[str]:
    shapes = []
    top = MARGIN + row * CELL_HEIGHT
    line = screen.buffer[row]
    for (name, is_bold, is_reversed), run in itertools.groupby(
        range(COLUMNS), lambda column: look(line[column])
    ):
        columns = list(run)
        colour = PALETTE.get(name, FOREGROUND)
        if is_reversed:
            shapes.append(
                f'<rect x="{MARGIN + columns[0] * CELL_WIDTH:.1f}" y="{top}" fill="{colour}" '
                f'width="{len(columns) * CELL_WIDTH:.1f}" height="{CELL_HEIGHT}"/>'
            )
        # Placing and sizing every word keeps the columns straight in whatever font the reader has.
        for word in re.finditer(r"\S+", "".join(line[column].data for column in columns)):
            shapes.append(
                f'<text x="{MARGIN + (columns[0] + word.start()) * CELL_WIDTH:.1f}" y="{top + 13}" '
                f'textLength="{len(word[0]) * CELL_WIDTH:.1f}" '
                f'fill="{BACKGROUND if is_reversed else colour}" '
                f'font-weight="{"bold" if is_bold else "normal"}">{html.escape(word[0])}</text>'
            )
    return shapes


def draw(screens: list[pyte.Screen]) -> str:
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, ROWS * CELL_HEIGHT + 2 * MARGIN
    whole = len(screens) * (width + MARGIN) - MARGIN
    shapes = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {whole:.0f} {height}" {FONT}>']
    for place, screen in enumerate(screens):
        shapes.append(f'<g transform="translate({place * (width + MARGIN):.0f})">')
        shapes.append(f'<rect width="{width:.0f}" height="{height}" rx="8" fill="{BACKGROUND}"/>')
        for row in range(ROWS):
            shapes += draw_row(screen, row)
        shapes.append("</g>")
    return "\n".join([*shapes, "</svg>\n"])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    picture = draw([capture(sys.argv[1], place, keys) for place, keys in SCENES.items()])
    (Path(__file__).parent.parent / "docs" / "picture.svg").write_text(picture, encoding="utf-8")
