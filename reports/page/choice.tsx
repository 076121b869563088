import { useId } from "preact/hooks";

/** Options longer than this in all would not fit on a phone's line, and go in a menu. */
const SIDE_BY_SIDE_CHARACTERS = 32;

interface Props {
  name: string;
  options: string[];
  value: string;
  onChoose(value: string): void;
}

/** One of a few labels. */
export function Choice({ name, options, value, onChoose }: Props) {
  const id = useId();
  if (options.length === 1)
    return (
      <div class="choice">
        <span>{name}</span>
        <b>{value}</b>
      </div>
    );
  if (options.length > 4 || options.join("").length > SIDE_BY_SIDE_CHARACTERS)
    return (
      <div class="choice">
        <label for={id}>{name}</label>
        <select id={id} value={value} onChange={(event) => onChoose(event.currentTarget.value)}>
          {options.map((option) => (
            <option key={option} value={option}>
              {option}
            </option>
          ))}
        </select>
      </div>
    );
  return (
    <div class="choice" role="radiogroup" aria-labelledby={id}>
      <span id={id}>{name}</span>
      <div class="segments">
        {options.map((option) => (
          <label key={option}>
            <input type="radio" name={id} checked={option === value} onChange={() => onChoose(option)} />
            {option}
          </label>
        ))}
      </div>
    </div>
  );
}
