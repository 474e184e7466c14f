tables:
  users:       {key: id, rule: {type: mod, count: 4}}
  orders:      {key: user_id, rule: {type: mod, count: 4}}
  order_items: {key: user_id, rule: {type: mod, count: 4}}
  products:    {key: sku, rule: {type: murmur, count: 4}}
  events:      {key: happened, rule: {type: month, begin: 2025-01-01}}
  tickets:     {key: id, rule: {type: range, file: ticket-ranges.txt}}
  stores:      {key: city, rule: {type: enum, file: store-cities.txt, default: 0}}
  country:     {broadcast: true}
