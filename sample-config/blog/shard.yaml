# A blog. It runs on embedded databases, and needs only a Redis:
#   ./shard sql --config sample-config/blog/shard.yaml -f sample-config/blog/blog.sql
nodes:
  articles0: {url: "jdbc:h2:mem:articles0"}
  articles1: {url: "jdbc:h2:mem:articles1"}
  comments: {url: "jdbc:h2:mem:comments"}

# The databases vanish with the process, so Redis need not be durable either. Leave that out for real data.
redis: {url: "${BLOG_REDIS:-redis://127.0.0.1:6379}", durability: relaxed}

tables:
  article:
    key: user_id
    rule: {type: mod, count: 100}
    nodes: [articles0, articles1]
    offload: [body]
    counters: [user_id]
    soft-delete: {column: status, deleted: 9}
    version: version
    states: {column: state, transitions: {draft: [published], published: [archived]}}
  comment: {node: comments}
  feed:
    key: created_at
    rule: {type: date, begin: 2026-01-01, days: 1}
    nodes: [articles0, articles1]
    retain: 10d
