tables:
  customer: {key: id, rule: {type: mod, count: 4}, cache: {ttl: 87600h}}
  purchase: {key: customer_id, rule: {type: mod, count: 4}, offload: [note], counters: [customer_id]}
  product:  {key: sku, rule: {type: murmur, count: 3}}
  visit:    {key: seen, rule: {type: month, begin: 2025-01-01}}
  country:  {broadcast: true}
  Remark:   {node: db1}
