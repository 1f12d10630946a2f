"""A bar chart of speed-ups, as SVG that suits a light or a dark page."""

import math

WIDTH, LEFT, TOP, ROW, DOUBLING = 720, 120, 44, 15, 85
BAR = 'height="11" fill="#47c"'


def speedup_chart(speedups: dict[str, float]) -> str:
    """The scale is logarithmic, and bars start at 1x."""
    height = TOP + ROW * len(speedups) + 8

    def x(speedup: float) -> float:
        return LEFT + DOUBLING * min(max(math.log2(speedup) + 0.5, 0), 6.5)

    parts = [f'<text x="{LEFT}" y="14">Plumb -O3 against the best peer, on one thread</text>']
    for mark in 1, 2, 4, 8, 16, 32:
        parts.append(f'<path d="M{x(mark):.0f} {TOP - 4}V{height}" stroke="#8884"/>')
        parts.append(f'<text x="{x(mark):.0f}" y="{TOP - 9}" text-anchor="middle">{mark}x</text>')
    for place, name in enumerate(sorted(speedups, key=lambda name: -speedups[name])):
        start, end = sorted((x(1), x(speedups[name])))
        y = TOP + ROW * place
        parts += [
            f'<text x="{LEFT - 4}" y="{y + 10}" text-anchor="end">{name}</text>',
            f'<rect x="{start:.0f}" y="{y + 1}" width="{end - start:.0f}" {BAR}/>',
            f'<text x="{end + 4:.0f}" y="{y + 10}">{speedups[name]:.1f}</text>',
        ]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        ' font-family="sans-serif" font-size="11" fill="#888">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])
