# A source with no usable log is copied every night into a server that republishes it.
servers:
  legacy: {url: "${LEGACY_URL}"}
  hub:    {url: "${HUB_URL}"}
  branch: {url: "${BRANCH_URL}"}
publications:
  download: {server: legacy, articles: [account, vault, transfer]}
  onward:   {server: hub, articles: [account, vault, transfer]}
subscriptions:
  nightly:   {publication: download, server: hub, sync: refresh, schedule: "0 2 * * *"}
  to_branch: {publication: onward, server: branch}
