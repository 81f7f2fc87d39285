steps:
  - {tool: create_draft, args: {title: Lesson 12, text: Fractions in ten minutes.}}
