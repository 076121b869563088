import { useMemo } from "preact/hooks";
import { within } from "../charts/scope.ts";
import { findingsOf, groundsOf, headlines } from "../html/findings.ts";
import { Choice } from "./choice.tsx";
import { Gallery } from "./gallery.tsx";
import { Grid } from "./grid.tsx";
import { Overview, Words } from "./overview.tsx";
import type { Report } from "./report.ts";
import type { Route } from "./route.ts";
import { covers, narrow } from "./selection.ts";
import { CellTable } from "./table.tsx";
import { tasksOf } from "./tasks.ts";
import { TraceDialog } from "./traces/dialog.tsx";

/** A run's findings, then its table, charts and tasks for one model, suite and fault profile. */
export function Results({ report, route, go }: { report: Report; route: Route; go(route: Route): void }) {
  const { summary } = report;
  const { filters, selection: named } = narrow(summary.cells, route);
  const selection = useMemo(() => named, [named.model, named.suite, named.faults]);
  const tasks = useMemo(() => tasksOf(report, selection), [report, selection]);
  const ran = summary.cells.filter((cell) => within(selection)(cell) && cell.trials > 0);
  // Where the first screen speaks of several suites together, the selected one is still to be told.
  const untold =
    headlines(summary).find(covers(selection))?.suite === null && summary.standings.find(within(selection));
  const here = { run: route.run, ...selection };
  const open = tasks.find(({ task }) => task === route.task);
  return (
    <>
      <Overview report={report} selection={selection} onChoose={(contest) => go({ ...here, ...contest })} />
      <div>
        <nav class="filters" aria-label="Filters">
          {filters.map(({ name, key, options }) => (
            <Choice
              key={key}
              name={name}
              options={options}
              value={selection[key]}
              onChoose={(value) => go({ ...here, [key]: value })}
            />
          ))}
        </nav>
        {untold && (
          <p class="aside">
            On {groundsOf(untold)}: <Words sentences={findingsOf(untold)} />
          </p>
        )}
        <CellTable cells={summary.cells} selection={selection} />
        <Gallery report={report} selection={selection} withLead={Boolean(untold) || headlines(summary).length === 0} />
        {tasks.length > 0 && (
          <Grid report={report} tasks={tasks} strategies={ran.map((cell) => cell.strategy)} route={here} />
        )}
        {open && (
          <TraceDialog report={report} row={open} route={{ ...route, ...here }} go={go} onClose={() => go(here)} />
        )}
      </div>
    </>
  );
}
