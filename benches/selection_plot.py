"""Draws docs/selection.svg: test R² against k on ames_price, with the published settings."""

from harness import ROOT, SHARED, qgibbs

LOW, HIGH, MOST = 0.3, 0.9, 12
SERIES = {"miqubo": ("MIQUBO", "#0072b2"), "mi": ("MI ranking", "#d55e00"), "pca": ("PCA", "#777")}


def x(k: float) -> float:
    return round(70 + (k - 1) * 450 / (MOST - 1), 1)


def y(score: float) -> float:
    return round(310 - (score - LOW) * 270 / (HIGH - LOW), 1)


def label(left: float, top: float, text: object, colour: str = "#222") -> str:
    return f'<text x="{left}" y="{top}" fill="{colour}" text-anchor="middle">{text}</text>'


def main() -> None:
    table = (SHARED / "data/ames_price.csv", "--target=price")
    found = qgibbs("select", *table, f"-k1..{MOST}", "--evaluate", "--paper", "--splits=5")
    rows, everything = found["evaluation"]["by_k"], found["evaluation"]["all_features"]["mean"]
    title = f"ames_price: test R², mean ± deviation of 5 splits (all features: {everything:.2f})"
    parts = ['<rect width="640" height="360" fill="#fff"/>', label(300, 22, title)]
    parts += [label(x(k), 330, k) for k in range(1, MOST + 1)] + [label(295, 350, "features, k")]
    for tenth in range(round(10 * LOW), round(10 * HIGH) + 1):
        parts.append(f'<path d="M55 {y(tenth / 10)}H535" stroke="#ddd"/>')
        parts.append(label(35, y(tenth / 10) + 4, tenth / 10))
    for place, (key, (name, colour)) in enumerate(SERIES.items()):
        points = [(x(row["k"]) + 3 * (place - 1), row[key]) for row in rows]
        line = "L".join(f"{left:.1f} {y(it['mean'])}" for left, it in points)
        bars = "".join(
            f"M{left:.1f} {y(it['mean'] - it['deviation'])}V{y(it['mean'] + it['deviation'])}"
            for left, it in points
        )
        parts.append(f'<path d="M{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [
            f'<path d="{bars}" stroke="{colour}"/>',
            label(585, 90 + 20 * place, name, colour),
        ]
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 360"'
    opening += ' font-family="sans-serif" font-size="13">'
    (ROOT / "docs/selection.svg").write_text("\n".join([opening, *parts, "</svg>\n"]), "utf-8")
    print("| k | MIQUBO | MI ranking | PCA | MIQUBO − ranking |\n|---|---|---|---|---|")
    for row in rows:
        means, gain = (
            " | ".join(f"{row[key]['mean']:.3f}" for key in SERIES),
            row["miqubo_minus_mi"],
        )
        print(f"| {row['k']} | {means} | {gain['mean']:+.3f} ± {gain['standard_error']:.3f} |")


if __name__ == "__main__":
    main()
