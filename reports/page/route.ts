import { useEffect, useState } from "preact/hooks";

/** What the page shows. It lives after the `#` of the address, so that every view has a link. */
export type Route = Partial<Record<"run" | "model" | "suite" | "faults" | "task" | "repeat" | "a" | "b", string>>;

const read = (): Route => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function linkTo(route: Route): string {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value !== undefined))}`;
}

/** The route, and a way to change it that neither scrolls nor adds to the history. */
export function useRoute(): [Route, (route: Route) => void] {
  const [route, setRoute] = useState(read);
  useEffect(() => {
    const follow = () => setRoute(read());
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  const replace = (next: Route) => {
    history.replaceState(null, "", linkTo(next));
    setRoute(read());
  };
  return [route, replace];
}
