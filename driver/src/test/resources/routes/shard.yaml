nodes:
  a: {url: "jdbc:h2:mem:routes_a;DATABASE_TO_LOWER=TRUE"}
  b: {url: "jdbc:h2:mem:routes_b;DATABASE_TO_LOWER=TRUE"}
tables:
  users: {key: id, rule: {type: mod, count: 2}}
  orders: {key: user_id, rule: {type: mod, count: 2}}
  products: {key: id, rule: {type: murmur, count: 2}}
  reviews: {key: id, rule: {type: mod, count: 2}}
  country: {broadcast: true}
  tags: {key: id, rule: {type: mod, count: 2}}
  labels: {key: id, rule: {type: mod, count: 2}}
  article:
    key: id
    rule: {type: mod, count: 2}
    soft-delete: {column: gone, deleted: 1}
    version: version
    states: {column: state, transitions: {draft: [published]}}
  guarded: {key: id, rule: {type: mod, count: 2}, require-key: true}
  fresh: {key: id, rule: {type: mod, count: 2}}
  by_mod: {key: k, rule: {type: mod, count: 4}}
  by_hash: {key: k, rule: {type: murmur, count: 4}}
  by_range: {key: k, rule: {type: range, ranges: {0-99: 0, 100-199: 1, 200-299: 2}}}
  by_city: {key: k, rule: {type: enum, values: {oslo: 0, lima: 1, pune: 2}}}
  by_code: {key: k, rule: {type: enum, values: {10: 0, 20: 1, 30: 2}}}
  by_date: {key: k, rule: {type: date, begin: 2026-01-01, days: 10, count: 3}}
  by_month: {key: k, rule: {type: month, begin: 2020-01-01}}
  by_hour: {key: k, rule: {type: hour, per-day: 1}}
