"""A stand-in for the Photon geocoder. It knows a few real places and makes up the rest, repeatably."""
