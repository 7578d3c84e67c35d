"""The real places the geocoder knows. Coordinates are approximate, and each city has one sample postcode."""

from dataclasses import dataclass

from sayso.sandbox.geo import Point


@dataclass(frozen=True)
class City:
    names: tuple[str, ...]  # the proper name first
    state: str
    postcode: str
    country: str
    countrycode: str
    point: Point


@dataclass(frozen=True)
class Landmark:
    names: tuple[str, ...]
    city: City
    tag: str  # OpenStreetMap's key:value
    point: Point


_METROPOLISES = """
New York/New York City/NYC/Manhattan/NY | New York         | 10001     | United States  | US | 40.7128  | -74.0060
Los Angeles/LA                          | California       | 90012     | United States  | US | 34.0522  | -118.2437
San Francisco/SF                        | California       | 94103     | United States  | US | 37.7749  | -122.4194
San Diego                               | California       | 92101     | United States  | US | 32.7157  | -117.1611
Chicago                                 | Illinois         | 60602     | United States  | US | 41.8781  | -87.6298
Washington/DC                       | District of Columbia | 20001     | United States  | US | 38.9072  | -77.0369
Boston                                  | Massachusetts    | 02108     | United States  | US | 42.3601  | -71.0589
Philadelphia/Philly                     | Pennsylvania     | 19107     | United States  | US | 39.9526  | -75.1652
Seattle                                 | Washington       | 98101     | United States  | US | 47.6062  | -122.3321
Portland                                | Oregon           | 97204     | United States  | US | 45.5152  | -122.6784
Denver                                  | Colorado         | 80202     | United States  | US | 39.7392  | -104.9903
Phoenix                                 | Arizona          | 85004     | United States  | US | 33.4484  | -112.0740
Las Vegas/Vegas                         | Nevada           | 89101     | United States  | US | 36.1699  | -115.1398
Austin                                  | Texas            | 78701     | United States  | US | 30.2672  | -97.7431
Dallas                                  | Texas            | 75201     | United States  | US | 32.7767  | -96.7970
Houston                                 | Texas            | 77002     | United States  | US | 29.7604  | -95.3698
Atlanta                                 | Georgia          | 30303     | United States  | US | 33.7490  | -84.3880
Miami                                   | Florida          | 33130     | United States  | US | 25.7617  | -80.1918
Toronto                                 | Ontario          | M5H 2N2   | Canada         | CA | 43.6532  | -79.3832
Vancouver                               | British Columbia | V6B 1A1   | Canada         | CA | 49.2827  | -123.1207
Mexico City                             | Mexico City      | 06000     | Mexico         | MX | 19.4326  | -99.1332
São Paulo                               | São Paulo        | 01001-000 | Brazil         | BR | -23.5505 | -46.6333
London                                  | England          | WC2N 5DU  | United Kingdom | GB | 51.5074  | -0.1278
Dublin                                  | Leinster         | D02       | Ireland        | IE | 53.3498  | -6.2603
Paris                                   | Île-de-France    | 75001     | France         | FR | 48.8566  | 2.3522
Berlin                                  | Berlin           | 10117     | Germany        | DE | 52.5200  | 13.4050
Amsterdam                               | North Holland    | 1012 JS   | Netherlands    | NL | 52.3676  | 4.9041
Madrid                                  | Madrid           | 28013     | Spain          | ES | 40.4168  | -3.7038
Rome                                    | Lazio            | 00184     | Italy          | IT | 41.9028  | 12.4964
Nairobi                                 | Nairobi County   | 00100     | Kenya          | KE | -1.2921  | 36.8219
Johannesburg                            | Gauteng          | 2001      | South Africa   | ZA | -26.2041 | 28.0473
Delhi/New Delhi                         | Delhi            | 110001    | India          | IN | 28.6139  | 77.2090
Mumbai                                  | Maharashtra      | 400001    | India          | IN | 19.0760  | 72.8777
Singapore                               | Singapore        | 178957    | Singapore      | SG | 1.3521   | 103.8198
Tokyo                                   | Tokyo            | 100-0001  | Japan          | JP | 35.6762  | 139.6503
Sydney                                  | New South Wales  | 2000      | Australia      | AU | -33.8688 | 151.2093
"""

# These count only when named. If a bias could snap to them, an address would move as its owner crossed town.
_SATELLITES = """
Brooklyn      | New York   | 11201 | United States | US | 40.6782 | -73.9442
Queens        | New York   | 11375 | United States | US | 40.7282 | -73.7949
Bronx         | New York   | 10451 | United States | US | 40.8448 | -73.8648
Jersey City   | New Jersey | 07302 | United States | US | 40.7178 | -74.0431
Newark        | New Jersey | 07102 | United States | US | 40.7357 | -74.1724
Oakland       | California | 94612 | United States | US | 37.8044 | -122.2712
Berkeley      | California | 94704 | United States | US | 37.8715 | -122.2730
Sausalito     | California | 94965 | United States | US | 37.8591 | -122.4853
Palo Alto     | California | 94301 | United States | US | 37.4419 | -122.1430
Mountain View | California | 94041 | United States | US | 37.3861 | -122.0839
San Jose      | California | 95113 | United States | US | 37.3382 | -121.8863
"""

_LANDMARKS = """
Times Square                                       | New York      | place:square        | 40.7580  | -73.9855
Grand Central Terminal/Grand Central/Grand Central Station | New York | railway:station  | 40.7527  | -73.9772
Penn Station/Pennsylvania Station                  | New York      | railway:station     | 40.7506  | -73.9935
Port Authority Bus Terminal/Port Authority         | New York      | amenity:bus_station | 40.7570  | -73.9903
Empire State Building/Empire State                 | New York      | tourism:attraction  | 40.7484  | -73.9857
Chrysler Building                                  | New York      | tourism:attraction  | 40.7516  | -73.9755
Flatiron Building/Flatiron                         | New York      | tourism:attraction  | 40.7411  | -73.9897
Rockefeller Center                                 | New York      | tourism:attraction  | 40.7587  | -73.9787
One World Trade Center/World Trade Center/WTC      | New York      | tourism:attraction  | 40.7127  | -74.0134
Brooklyn Bridge                                    | New York      | tourism:attraction  | 40.7061  | -73.9969
Central Park                                       | New York      | leisure:park        | 40.7829  | -73.9654
Bryant Park                                        | New York      | leisure:park        | 40.7536  | -73.9832
Washington Square Park/Washington Square           | New York      | leisure:park        | 40.7308  | -73.9973
Union Square                                       | New York      | place:square        | 40.7359  | -73.9911
Columbus Circle                                    | New York      | place:square        | 40.7681  | -73.9819
Madison Square Garden/MSG                          | New York      | leisure:stadium     | 40.7505  | -73.9934
Lincoln Center                                     | New York      | amenity:arts_centre | 40.7725  | -73.9835
Carnegie Hall                                      | New York      | amenity:theatre     | 40.7651  | -73.9799
Chelsea Market                                     | New York      | amenity:marketplace | 40.7424  | -74.0061
Columbia University                                | New York      | amenity:university  | 40.8075  | -73.9626
Metropolitan Museum of Art/Met/Met Museum          | New York      | tourism:museum      | 40.7794  | -73.9632
Museum of Modern Art/MoMA                          | New York      | tourism:museum      | 40.7614  | -73.9776
Yankee Stadium                                     | Bronx         | leisure:stadium     | 40.8296  | -73.9262
Barclays Center                                    | Brooklyn      | leisure:stadium     | 40.6826  | -73.9754
John F. Kennedy International Airport/JFK/JFK Airport | New York   | aeroway:aerodrome   | 40.6413  | -73.7781
LaGuardia Airport/LaGuardia/LGA                    | New York      | aeroway:aerodrome   | 40.7769  | -73.8740
Newark Liberty International Airport/Newark Airport/EWR | Newark   | aeroway:aerodrome   | 40.6895  | -74.1745
Union Station                                      | Washington    | railway:station     | 38.8973  | -77.0063
Union Station                                      | Chicago       | railway:station     | 41.8787  | -87.6403
Union Station                                      | Los Angeles   | railway:station     | 34.0562  | -118.2365
Union Station                                      | Denver        | railway:station     | 39.7531  | -105.0002
Union Station                                      | Toronto       | railway:station     | 43.6453  | -79.3806
White House                                        | Washington    | tourism:attraction  | 38.8977  | -77.0365
South Station                                      | Boston        | railway:station     | 42.3519  | -71.0552
Fenway Park                                        | Boston        | leisure:stadium     | 42.3467  | -71.0972
Willis Tower                                       | Chicago       | tourism:attraction  | 41.8789  | -87.6359
Wrigley Field                                      | Chicago       | leisure:stadium     | 41.9484  | -87.6553
Space Needle                                       | Seattle       | tourism:attraction  | 47.6205  | -122.3493
Ferry Building                                     | San Francisco | tourism:attraction  | 37.7955  | -122.3937
Golden Gate Bridge                                 | San Francisco | tourism:attraction  | 37.8199  | -122.4783
Fisherman's Wharf                                  | San Francisco | tourism:attraction  | 37.8080  | -122.4177
San Francisco International Airport/SFO            | San Francisco | aeroway:aerodrome   | 37.6213  | -122.3790
King's Cross Station/King's Cross                  | London        | railway:station     | 51.5320  | -0.1233
Paddington Station/Paddington                      | London        | railway:station     | 51.5154  | -0.1755
Tower of London                                    | London        | tourism:attraction  | 51.5081  | -0.0759
British Museum                                     | London        | tourism:museum      | 51.5194  | -0.1270
Heathrow Airport/Heathrow                          | London        | aeroway:aerodrome   | 51.4700  | -0.4543
Eiffel Tower                                       | Paris         | tourism:attraction  | 48.8584  | 2.2945
Louvre Museum/Louvre                               | Paris         | tourism:museum      | 48.8606  | 2.3376
Gare du Nord                                       | Paris         | railway:station     | 48.8809  | 2.3553
Brandenburg Gate                                   | Berlin        | tourism:attraction  | 52.5163  | 13.3777
Tokyo Station                                      | Tokyo         | railway:station     | 35.6812  | 139.7671
Sydney Opera House                                 | Sydney        | amenity:theatre     | -33.8568 | 151.2153
"""


def _rows(table: str) -> list[list[str]]:
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


def _cities(table: str) -> list[City]:
    return [
        City(tuple(names.split("/")), state, postcode, country, code, Point(float(lat), float(lon)))
        for names, state, postcode, country, code, lat, lon in _rows(table)
    ]


METROPOLISES = _cities(_METROPOLISES)
CITIES = {city.names[0]: city for city in METROPOLISES + _cities(_SATELLITES)}
NEW_YORK = CITIES["New York"]
LANDMARKS = [
    Landmark(tuple(names.split("/")), CITIES[city], tag, Point(float(lat), float(lon)))
    for names, city, tag, lat, lon in _rows(_LANDMARKS)
]
