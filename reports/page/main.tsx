import "./styles/page.css";
import { render } from "preact";

render(document.querySelector("noscript")?.textContent, document.body);
