"""Decision trees and the ensembles made of them."""
