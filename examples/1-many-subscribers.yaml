# One publisher, several subscribers of mixed engines. The log is read once.
servers:
  shop:    {url: "${SHOP_URL}"}
  reports: {url: "${REPORTS_URL}"}
  laptop:  {url: "${LAPTOP_URL}"}
publications:
  everything: {server: shop, articles: ["*"]}
subscriptions:
  reporting: {publication: everything, server: reports}
  portable:  {publication: everything, server: laptop}
