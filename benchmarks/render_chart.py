"""The render benchmark as a bar chart."""

from html import escape

WIDTH, LABELS, LONGEST_BAR, ROW, TOP = 800, 260, 360, 30, 64
PEER, OURS = "#9aa3af", "#2563eb"


def chart(title, peers, ours, baseline):
    """`peers` and `ours` give the seconds of each case."""
    rows = [(*row, PEER) for row in peers.items()] + [(*row, OURS) for row in ours.items()]
    scale, height = LONGEST_BAR / max(seconds for _, seconds, _ in rows), TOP + ROW * len(rows) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" height="{height}"'
        ' role="img" font-family="sans-serif" font-size="14" fill="#1f2937">',
        f"<title>Render times: {escape(title)}</title>",
        f'<rect width="{WIDTH}" height="{height}" rx="6" fill="white"/>',
        f'<text x="16" y="26" font-weight="bold">Wall time of <tspan fill="{OURS}">StudioBay</tspan> and of others,'
        " shorter is better</text>",
        f'<text x="16" y="46" fill="#6b7280">{escape(title)}</text>',
    ]
    for number, (case, seconds, colour) in enumerate(rows):
        top, length = TOP + ROW * number, seconds * scale
        faster = f", {baseline / seconds:.3g} × as fast" if colour == OURS else ""
        parts += [
            f'<text x="{LABELS - 10}" y="{top + 15}" text-anchor="end">{escape(case)}</text>',
            f'<rect x="{LABELS}" y="{top}" width="{length:.1f}" height="20" fill="{colour}"/>',
            f'<text x="{LABELS + length + 8:.1f}" y="{top + 15}">{seconds:.1f} s{faster}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
