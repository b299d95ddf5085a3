# A pool of servers, each of which waits to be allocated a world: see allocation.yaml. It has not been run on a cluster.
# Put in your own image, built from deploy/Dockerfile, and make the secret:
#   kubectl create secret generic bandolier --from-literal url=postgres://USER@HOST/DATABASE --from-literal password=...
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: bandolier
spec:
  replicas: 3
  template:
    spec:
      ports:
        - {name: game, portPolicy: Dynamic, containerPort: 27415, protocol: UDP}
      health: {initialDelaySeconds: 10, periodSeconds: 5, failureThreshold: 3}
      counters:
        players: {count: 0, capacity: 100}
      eviction: {safe: Always}
      template:
        spec:
          terminationGracePeriodSeconds: 60
          containers:
            - name: bandolier
              image: example.invalid/bandolier:0.1.1
              args: [serve, --listen, 0.0.0.0, --database, $(DATABASE_URL), --log-json]
              env:
                - {name: DATABASE_URL, valueFrom: {secretKeyRef: {name: bandolier, key: url}}}
                - {name: PGPASSWORD, valueFrom: {secretKeyRef: {name: bandolier, key: password}}}
              securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
