import { useMemo } from "preact/hooks";
import { within } from "../charts/scope.ts";
import type { CellSummary } from "../statistics/summary-types.ts";
import { Choice } from "./choice.tsx";
import { Gallery } from "./gallery.tsx";
import { Grid } from "./grid.tsx";
import type { Report } from "./report.ts";
import type { Route } from "./route.ts";
import { CellTable } from "./table.tsx";
import { tasksOf } from "./tasks.ts";
import { TraceDialog } from "./traces/dialog.tsx";

const filters = [
  ["Model", "model"],
  ["Suite", "suite"],
  ["Faults", "faults"],
] as const;

/** Each filter offers what the ones before it leave, so that no choice is empty. */
function narrow(cells: CellSummary[], route: Route) {
  let left = cells;
  const selection = { model: "", suite: "", faults: "" };
  const choices = filters.map(([name, key]) => {
    const options = [...new Set(left.map((cell) => cell[key]))];
    selection[key] = options.find((option) => option === route[key]) ?? options[0] ?? "";
    left = left.filter((cell) => cell[key] === selection[key]);
    return { name, key, options };
  });
  return { selection, choices };
}

/** All that lies below the first screen, for one model, suite and fault profile. */
export function Explorer({ report, route, go }: { report: Report; route: Route; go(route: Route): void }) {
  const { cells } = report.summary;
  const narrowed = narrow(cells, route);
  const selection = useMemo(() => narrowed.selection, Object.values(narrowed.selection));
  const tasks = useMemo(() => tasksOf(report, selection), [report, selection]);
  const strategies = cells.filter((cell) => within(selection)(cell) && cell.trials > 0).map((cell) => cell.strategy);
  const here = { run: route.run, ...selection };
  const open = tasks.find(({ task }) => task === route.task);
  return (
    <div>
      <nav class="filters" aria-label="Filters">
        {narrowed.choices.map(({ name, key, options }) =>
          options.length > 1 ? (
            <Choice
              key={key}
              name={name}
              options={options}
              value={selection[key]}
              onChoose={(value) => go({ ...here, [key]: value })}
            />
          ) : (
            <div key={key} class="choice">
              <span>{name}</span>
              <b>{selection[key]}</b>
            </div>
          ),
        )}
      </nav>
      <CellTable cells={cells} selection={selection} />
      <Gallery report={report} selection={selection} />
      {tasks.length > 0 && <Grid report={report} tasks={tasks} strategies={strategies} route={here} />}
      {open && (
        <TraceDialog report={report} row={open} route={{ ...route, ...here }} go={go} onClose={() => go(here)} />
      )}
    </div>
  );
}
