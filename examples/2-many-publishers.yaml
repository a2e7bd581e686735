# One distributor for several publishers. Each has its own log reader, so one that is down holds up no other.
servers:
  shop:        {url: "${SHOP_URL}"}
  depot:       {url: "${DEPOT_URL}"}
  shop_copy:   {url: "${SHOP_COPY_URL}"}
  depot_copy:  {url: "${DEPOT_COPY_URL}"}
publications:
  sales: {server: shop, articles: ["*"]}
  stock: {server: depot, articles: ["*"]}
subscriptions:
  sales: {publication: sales, server: shop_copy}
  stock: {publication: stock, server: depot_copy}
