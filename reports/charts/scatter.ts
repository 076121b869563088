import type { TopLevelSpec } from "vega-lite";
import type { Estimate } from "../statistics/summary-types.ts";
import { fitAxis, type Measure, successRate } from "./axis.ts";
import { described, frame, labels, literal, type Pen, pixels } from "./frame.ts";
import { lineCount, textWidth, wrap } from "./lettering.ts";
import { nearest, placeLabels } from "./placement.ts";
import { fontSize, inks } from "./theme.ts";

export interface Point {
  strategy: string;
  success: Estimate & { mean: number };
  cost: Estimate & { mean: number };
  onFrontier: boolean;
  tip: string;
}

/** Success against cost: a named point for each strategy with both its intervals, and steps along the frontier. */
export function scatterChart(pen: Pen, measure: Measure, points: Point[]): TopLevelSpec {
  const { style } = pen;
  const em = fontSize(style);
  const [left, right] = [em * 4.8, em * 2];
  const width = style.width - left - right;
  const values = points.map(({ strategy, success, cost, onFrontier, tip }) => ({
    ...{ strategy, onFrontier, tip, ...pen.look(strategy), name: wrap(strategy, width * 0.48, em) },
    ...{ success: success.mean, low: success.low ?? success.mean, high: success.high ?? success.mean },
    // An interval that reaches zero has no end on a log scale.
    ...{ cost: cost.mean, costLow: cost.low || cost.mean, costHigh: cost.high ?? cost.mean },
  }));
  const lines = values.reduce((sum, { name }) => sum + lineCount(name), 0);
  const height = Math.max(Math.min(width * 0.72, em * 24), em * 15, lines * em * 1.25);
  const costs = values.flatMap(({ costLow, costHigh }) => [costLow, costHigh]);
  const x = fitAxis({ ...measure, mayLog: true }, costs, width, em);
  const y = fitAxis(successRate, [], height * 1.5, em);
  const down = (rate: number) => (1 - rate) * height;

  const frontier = values.filter((value) => value.onFrontier).sort((a, b) => a.cost - b.cost);
  const across = (from: number, to: number, rate: number) => ({
    ...{ x: x.at(from), width: x.at(to) - x.at(from) },
    ...{ y: down(rate) - 1, height: 2 },
  });
  const upright = (cost: number, low: number, high: number) => ({
    ...{ x: x.at(cost) - 1, width: 2 },
    ...{ y: down(high), height: down(low) - down(high) },
  });
  const strokes = [
    ...values.flatMap((v) => [upright(v.cost, v.low, v.high), across(v.costLow, v.costHigh, v.success)]),
    ...frontier.flatMap((v, index) => {
      const next = frontier[index + 1];
      return next ? [across(v.cost, next.cost, v.success), upright(next.cost, v.success, next.success)] : [];
    }),
  ];
  const wanted = values.map(({ name, color, cost, success }) => ({
    ...{ name, color, x: x.at(cost), y: down(success) },
    ...{ width: textWidth(name, em) + em * 0.3, height: em * (lineCount(name) * 1.2 + 0.1) },
  }));
  const placed = placeLabels(wanted, strokes, { width: width + right - 1, height }, em);
  const leaders = placed.flatMap(({ label, box }) => {
    const end = nearest(box, label.x, label.y);
    const far = Math.hypot(end.x - label.x, end.y - label.y) > em * 1.1;
    return far ? [{ x: label.x, y: label.y, x2: end.x, y2: end.y, color: label.color }] : [];
  });
  // A name hugs the side of its box that faces its point, since the box is wider than the text.
  const names = (align: "left" | "right") =>
    labels(
      style,
      placed
        .filter(({ label, box }) => box.x + box.width / 2 < label.x === (align === "right"))
        .map(({ label, box }) => ({
          text: label.name,
          x: box.x + (align === "right" ? box.width - em * 0.15 : em * 0.15),
          y: box.y + box.height / 2,
        })),
      { align },
    );

  const position = { x: x.encode("cost"), y: y.encode("success") };
  const whisker = { type: "rule", strokeWidth: em / 8, opacity: 0.55, aria: false } as const;
  const color = literal("color");
  return frame(pen, { left, right, height }, [
    {
      data: { values: frontier },
      mark: {
        type: "line",
        interpolate: "step-after",
        color: inks[style.scheme].axis,
        strokeWidth: em / 10,
        strokeDash: [em / 3, em / 4],
        aria: false,
      },
      encoding: position,
    },
    { data: { values }, mark: whisker, encoding: { ...position, y: y.encode("low"), y2: { field: "high" }, color } },
    {
      data: { values },
      mark: whisker,
      encoding: { ...position, x: x.encode("costLow"), x2: { field: "costHigh" }, color },
    },
    {
      data: { values: leaders },
      mark: { type: "rule", strokeDash: [1, 2], aria: false },
      encoding: { x: pixels("x"), y: pixels("y"), x2: { field: "x2" }, y2: { field: "y2" }, color },
    },
    {
      data: { values },
      mark: { type: "point", size: em * em * 0.85 },
      encoding: { ...position, color, shape: literal("shape"), ...described },
    },
    names("left"),
    names("right"),
  ]);
}
