repo:
  namespace: shardblast
  api: v2.0
