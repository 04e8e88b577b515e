"""One peer for each family."""

from statreport.crosscheck.peers.conditional_logit_peer import ConditionalLogitPeer
from statreport.crosscheck.peers.cox_peer import CoxPeer
from statreport.crosscheck.peers.fine_gray_peer import FineGrayPeer
from statreport.crosscheck.peers.linear_peer import LinearPeer
from statreport.crosscheck.peers.logit_peer import LogitPeer
from statreport.crosscheck.peers.multinomial_peer import MultinomialPeer
from statreport.crosscheck.peers.negative_binomial_peer import NegativeBinomialPeer
from statreport.crosscheck.peers.ordinal_peer import OrdinalPeer
from statreport.crosscheck.peers.peer import Peer
from statreport.crosscheck.peers.poisson_peer import PoissonPeer
from statreport.crosscheck.peers.probit_peer import ProbitPeer
from statreport.crosscheck.peers.two_part_peer import HurdlePeer, ZeroInflatedPeer

PEERS: dict[str, Peer] = {
    "linear": LinearPeer(),
    "logit": LogitPeer(),
    "multinomial": MultinomialPeer(),
    "probit": ProbitPeer(),
    "poisson": PoissonPeer(),
    "negative-binomial": NegativeBinomialPeer(),
    "hurdle": HurdlePeer(),
    "zero-inflated": ZeroInflatedPeer(),
    "ordinal": OrdinalPeer(),
    "cox": CoxPeer(),
    "fine-gray": FineGrayPeer(),
    "conditional-logit": ConditionalLogitPeer(),
}
