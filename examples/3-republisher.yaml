# A subscriber that republishes, so that one copy crosses the slow link. Transactions stay whole along the chain.
servers:
  head_office: {url: "${HEAD_OFFICE_URL}"}
  region:      {url: "${REGION_URL}"}
  branch:      {url: "${BRANCH_URL}"}
publications:
  national: {server: head_office, articles: [account, vault, transfer]}
  regional: {server: region, articles: [account, vault, transfer]}
subscriptions:
  to_region: {publication: national, server: region}
  to_branch: {publication: regional, server: branch}
