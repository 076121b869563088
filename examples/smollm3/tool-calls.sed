# Edits SmolLM3's chat template. It writes out an assistant's tool calls, from which llama.cpp learns their form,
# and marks each tool's result as one.
81,83c\
{{- content.lstrip("\\n") -}}\
{%- for call in message.tool_calls or [] -%}\
{{- '<tool_call>\\n{"name": "' + call.function.name + '", "arguments": ' -}}\
{{- call.function.arguments if call.function.arguments is string else call.function.arguments | tojson -}}\
{{- "}\\n</tool_call>" -}}\
{%- endfor -%}\
{{- "<|im_end|>\\n" -}}
85c\
{{- "<|im_start|>user\\n<tool_response>\\n" + content + "\\n</tool_response><|im_end|>\\n" -}}
