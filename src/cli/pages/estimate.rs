//! The page of `estimate`.

use plotters::prelude::*;
use qgibbs_support::error::Result;

use super::charts::{self, FONT, GRID, Scale};
use super::page::Page;
use crate::jobs::estimate::{Estimate, SweepPoint};

type Curve = (&'static str, RGBColor, fn(&SweepPoint) -> f64);

const CURVES: [Curve; 3] = [
    ("QRAM paid for", RGBColor(31, 99, 178), |point| point.seconds),
    ("QRAM free", RGBColor(214, 112, 22), |point| point.seconds_with_free_qram),
    ("classical", RGBColor(60, 66, 78), |point| point.classical_seconds),
];

/// `text` is the command's plain report, which ends the page.
pub(crate) fn estimate(estimate: &Estimate, warnings: &[String], text: &str) -> Result<String> {
    let (mut page, chosen) = (Page::new("The cost of a whole run"), &estimate.chosen);
    page.lead(&estimate.verdict);
    page.warnings(warnings);
    let title = format!(
        "Time against size, extrapolated: {} with {}, {} rows",
        chosen.solver, chosen.sampler, estimate.rows
    );
    page.figure(&title, &race(estimate)?);

    let names: Vec<String> = (estimate.plans.iter())
        .map(|plan| format!("{} {} {}", plan.solver, plan.sampler, plan.basis))
        .collect();
    let gates = estimate.plans.iter().map(|plan| plan.cost.two_qubit_gates.0);
    let gates: Vec<_> = names.iter().map(String::as_str).zip(gates).collect();
    page.figure(
        "Two-qubit gates of each plan, at its own gap",
        &charts::bars(&gates, "two-qubit gates", Scale::Logarithmic)?,
    );
    let (all, outside) =
        (chosen.cost.two_qubit_gates.0, chosen.cost.two_qubit_gates_outside_oracles.0);
    let parts = [("lookups", all - outside), ("outside oracles", outside)];
    page.figure(
        "The chosen plan's gates by part",
        &charts::bars(&parts, "two-qubit gates", Scale::Linear)?,
    );
    Ok(page.finish(text))
}

/// Each run's time on logarithmic axes, with a ring at each break-even.
fn race(Estimate { sweep, break_even, .. }: &Estimate) -> Result<String> {
    const SCALE: Scale = Scale::Logarithmic;
    let (power, tick) = (|value| SCALE.position(value), |power: &f64| SCALE.tick(*power));
    let (sizes, size_ticks) = SCALE.axis(sweep.iter().map(|point| power(point.features.0)));
    let (times, time_ticks) =
        SCALE.axis(sweep.iter().flat_map(|point| CURVES.map(|curve| power(curve.2(point)))));
    charts::svg(380, |area| {
        let mut builder = ChartBuilder::on(area);
        builder.margin(12).margin_right(24).x_label_area_size(48).y_label_area_size(72);
        let mut chart = builder.build_cartesian_2d(sizes, times)?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).bold_line_style(GRID).label_style(FONT);
        mesh.x_labels(size_ticks).y_labels(time_ticks).x_desc("features").y_desc("seconds");
        mesh.x_label_formatter(&tick).y_label_formatter(&tick).draw()?;
        for (name, colour, seconds) in CURVES {
            let points = sweep.iter().map(|point| (power(point.features.0), power(seconds(point))));
            let key = move |(x, y)| PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(2));
            chart
                .draw_series(LineSeries::new(points, colour.stroke_width(2)))?
                .label(name)
                .legend(key);
        }
        let crossings = [break_even.features, break_even.features_with_free_qram];
        let rings = crossings.into_iter().flatten().filter_map(|size| {
            let near = sweep.iter().find(|point| point.features >= size)?;
            // Classical time is about in proportion to the features.
            let seconds = near.classical_seconds * size.0 / near.features.0;
            Some(Circle::new((power(size.0), power(seconds)), 6, BLACK.stroke_width(2)))
        });
        chart.draw_series(rings)?;
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::UpperLeft).label_font(FONT);
        legend.background_style(WHITE.mix(0.8)).draw()
    })
}
