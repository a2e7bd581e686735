# Several publishers fill one table, each with its own rows. The filters say which rows are whose.
servers:
  east:   {url: "${EAST_URL}"}
  west:   {url: "${WEST_URL}"}
  centre: {url: "${CENTRE_URL}"}
publications:
  east: {server: east, articles: [{table: sale, where: "region = 'east'"}]}
  west: {server: west, articles: [{table: sale, where: "region = 'west'"}]}
subscriptions:
  from_east: {publication: east, server: centre, existing: delete}
  from_west: {publication: west, server: centre, existing: delete}
