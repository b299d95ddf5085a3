# Gives the world "north" a server from the pool: kubectl create --filename allocation.yaml --output yaml
# Do it once for each world, and again whenever `bandolier world --database URL` lists one as down.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels: {agones.dev/fleet: bandolier}
  metadata:
    annotations: {bandolier/world: north}
