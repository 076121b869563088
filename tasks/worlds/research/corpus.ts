import type { Random } from "../../../harness/pure/random.ts";

export const relations = ["is built on", "replaced"] as const;

export type Relation = (typeof relations)[number];

/** An invented product, which has one page. */
export interface Product {
  name: string;
  category: string;
  rating: number;
  price: number;
  /** The names of other products, in the order of `relations`. */
  links: string[];
  /** Search results and links still give its old path. */
  moved: boolean;
}

export const categories = ["vector database", "message queue", "search engine", "build tool", "job scheduler"];

// No name that these make is part of another.
const heads = ["Zor", "Kel", "Quil", "Bram", "Tov", "Nim", "Fald", "Orv", "Jask", "Wen", "Plim", "Drev"];
const tails = ["vex", "ora", "ith", "und", "ari", "eon", "yx", "ela"];
const names = heads.flatMap((head) => tails.map((tail) => head + tail));

/** One product for each category given. No two share a rating or a price, and no price equals a rating. */
export function drawProducts(rng: Random, categoryOfEach: string[], movedShare: number): Product[] {
  const distinct = (low: number, high: number) => {
    const drawn = new Set<number>();
    while (drawn.size < categoryOfEach.length) drawn.add(rng.int(low, high));
    return [...drawn];
  };
  const chosen = distinct(0, names.length - 1).map((at) => names[at] ?? "");
  const [ratings, prices] = [distinct(40, 98), distinct(101, 499)];
  return chosen.map((name, at) => ({
    name,
    category: categoryOfEach[at] ?? "",
    rating: ratings[at] ?? 0,
    price: prices[at] ?? 0,
    links: rng.shuffle(chosen.filter((other) => other !== name)).slice(0, relations.length),
    moved: rng.float() < movedShare,
  }));
}

export const listedPath = (name: string) => `products/${name.toLowerCase()}.md`;

export const realPath = ({ name, moved }: Product) =>
  moved ? `catalog/${name.toLowerCase()}/index.md` : listedPath(name);

export function pageOf({ name, category, rating, price, links }: Product): string {
  return [
    `${name} is a ${category}.`,
    `Reviewers give it a rating of ${rating}.`,
    `Its price is $${price} a month.`,
    ...links.map((other, at) => `It ${relations[at]} ${other} (${listedPath(other)}).`),
  ].join(" ");
}

/** What a reader learns from a page. */
export function readPage(text: string) {
  return {
    name: /^\w+/.exec(text)?.[0] ?? "",
    rating: Number(/rating of (\d+)/.exec(text)?.[1]),
    price: Number(/\$(\d+)/.exec(text)?.[1]),
    pathOf: (relation: Relation) => new RegExp(`It ${relation} \\w+ \\((.+?)\\)`).exec(text)?.[1] ?? "",
  };
}
