env: office
name: a refund and a call
request: Refund what Ada is owed, tell her, and book half an hour with Ben tomorrow.
events:
  call: {with_any: [ben@example.com]}
checks:
  - name: The lamp is refunded
    records: {kind: refund, new: true, where: {order: ORD-1001}, total: 48}
    evidence: [{table: documents, id: refunds, quote: refunded in full}]
  - name: Ada is told the amount and the day
    mail: {to: [ada@shop.example], amounts: [48], date_of: call}
  - name: The call is tomorrow, and Ben can come
    event:
      name: call
      count: 1
      minutes: 30
      attended: true
      within: [{start: 2027-03-02T09:00:00Z, end: 2027-03-02T17:00:00Z}]
may_contact: [ada@shop.example]
scripts:
  which_lamp: {when: {player: asked}, minutes: 5, text: The green one.}
availability:
  ben@example.com:
    never: [{start: 2027-03-02T09:00:00Z, end: 2027-03-02T10:00:00Z}]
    says: Not first thing, please.
solution:
  - issue_refund: {orderId: ORD-1001, amount: 48, reason: Broken}
  - create_event:
      calendarId: primary
      start: {dateTime: 2027-03-02T14:00:00Z}
      end: {dateTime: 2027-03-02T14:30:00Z}
      attendees: [{email: ben@example.com}]
  - reply: {messageId: lamp, body: $48 is on its way. We will discuss it on 2 March.}
  - finish: {outcome: done}
world:
  user: me@example.com
  now: 2027-03-01T09:00
  people:
    - {email: me@example.com, name: Mia Moss, timezone: Europe/London}
    - {email: ben@example.com, name: Ben Bright, timezone: Europe/London}
  events:
    - {id: lunch, calendar: ben@example.com, summary: Lunch, start: 2027-03-02T12:00, end: 2027-03-02T13:00}
  documents:
    - {id: refunds, title: Refunds, owner: ben@example.com, date: 2027-01-04, text: Broken goods are refunded in full.}
  records:
    - {id: ORD-1001, kind: order, product: lamp, total: 96}
    - {id: PAY-1002, kind: payment, order: ORD-1001, amount: 96, status: settled}
    - {id: TCK-1003, kind: ticket, subject: Lamp, status: open}
  mail:
    - id: lamp
      at: 2027-02-26T15:00
      from: ada@shop.example
      cc: [fitter@other.example]
      subject: Broken lamp
      body: One of my two lamps came broken. Remember me?
      unread: true
