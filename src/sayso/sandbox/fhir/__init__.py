"""A stand-in for clinics that speak FHIR R4."""
