import { textWidth } from "./lettering.ts";

/** What an axis measures. */
export interface Measure {
  title: string;
  /** A d3 format, for the ticks. */
  format: string;
  domain?: [number, number];
  ticks?: number[];
  /** Use a log scale if the values span more than a factor of ten. */
  mayLog?: boolean;
}

export const successRate: Measure = { title: "Success", format: ".0%", domain: [0, 1] };

export type Axis = ReturnType<typeof fitAxis>;

/** An axis `length` long that holds `values`. Its scale is fixed here, so that labels can be placed in advance. */
export function fitAxis(measure: Measure, values: (number | null | undefined)[], length: number, em: number) {
  const known = values.filter((value) => typeof value === "number");
  const least = known.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  const most = known.reduce((a, b) => Math.max(a, b), 0);
  const log = measure.mayLog === true && least > 0 && most > least * 10;
  // Dollars have the longest ticks, and the smaller the longer.
  const sample = measure.format.startsWith("$") ? `$${((log ? least : most) || 1).toPrecision(1)}0` : "100%";
  const room = Math.max(2, Math.min(6, Math.floor(length / (textWidth(sample, em) + em * 1.2))));
  const { domain, ticks } = log
    ? logTicks(least, most, room)
    : linearTicks(measure.domain ?? [Math.min(0, least), most], room, measure.domain !== undefined);
  const stretch = log ? Math.log : Number;
  const [from, to] = [stretch(domain[0]), stretch(domain[1])];
  return {
    /** How far along the axis a value lies. */
    at: (value: number) => ((stretch(value) - from) / (to - from)) * length,
    encode: (field: string) => ({
      field,
      type: "quantitative" as const,
      scale: { type: log ? ("log" as const) : ("linear" as const), domain, nice: false },
      axis: {
        title: log ? `${measure.title} (log scale)` : measure.title,
        format: measure.format,
        values: measure.ticks ?? ticks,
        labelFlush: false,
      },
    }),
  };
}

interface Ticks {
  domain: [number, number];
  ticks: number[];
}

const tidy = (value: number) => Number(value.toPrecision(12));

function linearTicks([low, high]: [number, number], room: number, fixed: boolean): Ticks {
  const top = high > low ? high : low + 1;
  const rough = (top - low) / room;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const multiples = fixed ? [1, 2.5, 5, 10] : [1, 2, 5, 10];
  const step = decade * (multiples.find((multiple) => multiple * decade >= rough) ?? 10);
  const first = Math.ceil(tidy(low / step));
  const length = Math.floor(tidy(top / step)) - first + 1;
  const margin = fixed ? 0 : (top - low) * 0.04;
  return {
    domain: [low < 0 ? low - margin : low, top + margin],
    ticks: Array.from({ length }, (_, index) => tidy((first + index) * step)),
  };
}

function logTicks(least: number, most: number, room: number): Ticks {
  const domain: [number, number] = [least / 1.3, most * 1.3];
  const first = Math.floor(Math.log10(domain[0]));
  const decades = Array.from({ length: Math.ceil(Math.log10(domain[1])) - first + 1 }, (_, index) => first + index);
  const span = Math.log10(domain[1] / domain[0]);
  const multiples = span * 3.3 <= room ? [1, 2, 5] : span * 2.1 <= room ? [1, 3] : [1];
  const every = Math.ceil(span / room);
  const ticks = decades
    .filter((decade) => decade % every === 0)
    .flatMap((decade) => multiples.map((multiple) => tidy(multiple * 10 ** decade)));
  return { domain, ticks: ticks.filter((tick) => tick >= domain[0] && tick <= domain[1]) };
}
