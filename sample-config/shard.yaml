# Connect with jdbc:shard:sample-config/shard.yaml. docs/configuration.md has every setting.
#
# As it stands, this uses two H2 databases under target/, so there is nothing to install. For real
# servers, set DB0_URL and DB1_URL, for example to jdbc:mariadb://db0.example/shop.
nodes:
  db0:
    url: ${DB0_URL:-jdbc:h2:./target/sample/db0}
    user: ${DB_USER:-app}
    password: ${DB_PASSWORD:-app}
  db1:
    url: ${DB1_URL:-jdbc:h2:./target/sample/db1}
    user: ${DB_USER:-app}
    password: ${DB_PASSWORD:-app}

# A table that is not listed here lives whole on db0.
tables:
  # The same rule and nodes, so a user's orders are beside the user and join there.
  users:
    key: id
    rule: {type: mod, count: 4}                    # users_0 .. users_3
  orders:
    key: user_id
    rule: {type: mod, count: 4}

  products:
    key: sku
    rule: {type: murmur, count: 4}                 # any type of key

  tickets:
    key: id
    rule: {type: range, file: ticket-ranges.txt}

  stores:
    key: city
    rule: {type: enum, file: store-cities.txt, default: 0}

  events:
    key: happened
    rule: {type: month, begin: 2025-01-01}         # events_202501, ..., made as rows arrive

  country: {broadcast: true}                       # a full copy on each node
