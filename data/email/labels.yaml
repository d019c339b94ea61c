# The built-in label set. guidelines.md defines its values, and the rules give its weights.
fields:
  category:
    values: [spam, support, billing, sales, internal]
  priority:
    ordered: true
    values: [low, medium, high]
  department:
    values: [support_team, sales_team, finance, ignore]
  action:
    values: [reply, forward, archive, escalate]
