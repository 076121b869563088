import { useMemo, useState } from "preact/hooks";
import { success, successAgainstCost } from "../charts/contest.ts";
import { scopeOf } from "../charts/scope.ts";
import { findingsOf, groundsOf, headlines, type Sentence } from "../html/findings.ts";
import type { Standing } from "../statistics/summary-types.ts";
import { Strategy } from "./appearance.tsx";
import { Chart, useChartStyle } from "./chart.tsx";
import { Choice } from "./choice.tsx";
import type { Report } from "./report.ts";

const distinct = <T,>(values: T[]) => [...new Set(values)];

/** The first screen: the answer for each model in words, and beside it the chart of the one that is chosen. */
export function Overview({ report }: { report: Report }) {
  const all = useMemo(() => headlines(report.summary), [report]);
  const [wanted, setWanted] = useState<Partial<Standing>>({});
  const profiles = distinct(all.map((standing) => standing.faults));
  const faults = wanted.faults ?? profiles[0] ?? "";
  const standings = all.filter((standing) => standing.faults === faults);
  const chosen = standings.find(({ model, suite }) => model === wanted.model && suite === wanted.suite) ?? standings[0];
  return (
    <section class="overview" aria-label="Findings">
      <div class="findings">
        {standings.map((standing) => (
          <Finding
            key={JSON.stringify([standing.model, standing.suite])}
            standing={standing}
            charted={standings.length > 1 ? standing === chosen : undefined}
            onChoose={() => setWanted(standing)}
          />
        ))}
        {!chosen && <p class="headline">No trial was scored, so there is nothing to compare.</p>}
        {profiles.length > 1 && (
          <Choice
            name="With faults"
            options={profiles}
            value={faults}
            onChoose={(faults) => setWanted({ ...chosen, faults })}
          />
        )}
      </div>
      {chosen && <Lead report={report} standing={chosen} />}
    </section>
  );
}

function Words({ sentence }: { sentence: Sentence }) {
  return [...sentence, " "].map((piece) =>
    typeof piece === "string" ? piece : <Strategy key={piece.strategy} label={piece.strategy} />,
  );
}

function Finding({ standing, charted, onChoose }: { standing: Standing; charted?: boolean; onChoose(): void }) {
  const [headline = [], ...rest] = findingsOf(standing);
  return (
    <article class="finding">
      <h2>
        {charted === undefined ? (
          standing.model
        ) : (
          <button type="button" aria-pressed={charted} title="Show in the chart" onClick={onChoose}>
            {standing.model}
          </button>
        )}
        <small>{groundsOf(standing)}</small>
      </h2>
      <p class="headline">
        <Words sentence={headline} />
      </p>
      <p>
        <Words sentence={rest.flatMap((sentence) => [...sentence, " "])} />
      </p>
    </article>
  );
}

function Lead({ report, standing }: { report: Report; standing: Standing }) {
  const { ref, style } = useChartStyle();
  const figure = useMemo(() => {
    if (style.width === 0) return;
    const scope = scopeOf(report.source, standing, style);
    const lead = successAgainstCost(scope) ?? success(scope);
    return lead && { ...lead, title: `${lead.title}, ${standing.model}` };
  }, [report, standing, style.width, style.scheme]);
  return (
    <div class="card lead">
      <div ref={ref}>{figure ? <Chart figure={figure} /> : <p class="note">Nothing to chart.</p>}</div>
    </div>
  );
}
