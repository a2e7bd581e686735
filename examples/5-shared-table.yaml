# One table on three servers. Each owns some rows, publishes those, and can't write the others.
servers:
  east:  {url: "${EAST_URL}"}
  west:  {url: "${WEST_URL}"}
  north: {url: "${NORTH_URL}"}
publications:
  east:  {server: east,  articles: [{table: sale, where: "region = 'east'"}]}
  west:  {server: west,  articles: [{table: sale, where: "region = 'west'"}]}
  north: {server: north, articles: [{table: sale, where: "region = 'north'"}]}
subscriptions:
  east_to_west:  {publication: east,  server: west,  existing: delete, protect: true}
  east_to_north: {publication: east,  server: north, existing: delete, protect: true}
  west_to_east:  {publication: west,  server: east,  existing: delete, protect: true}
  west_to_north: {publication: west,  server: north, existing: delete, protect: true}
  north_to_east: {publication: north, server: east,  existing: delete, protect: true}
  north_to_west: {publication: north, server: west,  existing: delete, protect: true}
