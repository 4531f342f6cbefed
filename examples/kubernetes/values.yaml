# For Zero to JupyterHub, in a release of the chart that runs JupyterHub 6. Add your own sign-in.

hub:
  image: {name: registry.example.edu/edurouter-hub, tag: "1"} # from the Dockerfile here
  extraEnv:
    EDUROUTER_HUB_TOKEN:
      valueFrom: {secretKeyRef: {name: edurouter-hub, key: token}}
  extraConfig:
    zz-edurouter: | # these run in order of name, and this must be last
      import os
      from edurouter_jupyter.hub import add_service

      add_service(
          c,
          url="http://edurouter:8765",
          api_token=os.environ["EDUROUTER_HUB_TOKEN"],
          instructors=["@instructors"],
          tas=["@tas"],
      )
  networkPolicy:
    egress: &to-edurouter
      - to: [{podSelector: {matchLabels: {app: edurouter}}}]
        ports: [{port: 8765}]

proxy:
  chp:
    networkPolicy:
      egress: *to-edurouter

singleuser:
  image: {name: registry.example.edu/edurouter-student, tag: "1"}
  networkPolicy:
    egress: *to-edurouter
    egressAllowRules:
      # The campus model is out of reach either way. Allow public addresses if yours has none.
      privateIPs: false
      nonPrivateIPs: false
