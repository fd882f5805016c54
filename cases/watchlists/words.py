"""Words that many names share, and that therefore never make a match."""

# Legal forms, titles and particles. People leave them out or change them at will.
SILENT = frozenset(
    """
    ab ag as bhd bv cia cjsc co company compania corp corporation cv doo eirl est fz fzc fzco fze gmbh inc
    incorporated jsc kg limitada limited llc llp lp ltd ltda nv oao ojsc ooo oy pao pjsc plc pte pty pvt sa sac sal
    sarl sas sca scs sdn sl spa sro srl wll zao joint stock liability sociedad anonima dr haji miss mr mrs ms prof
    shaykh sheikh jr sr al and bin bint da das de del den der des di do dos du el en et for ibn la las le les los of
    the und van von
    """.split()  # noqa: SIM905
)

# Words for a line of business. They can tell two names apart, but cannot make them the same.
GENERIC = frozenset(
    """
    agency agencia air airlines airways association asociacion aviation banco bank banking banque bureau business
    capital center central centre charity comercial comercializadora commercial committee construction
    construcciones constructora consulting council credit development distribuidora distribution electronic
    electronics energy engineering enterprise enterprises establishment exchange export exports factory finance
    financial first foundation fund fundacion gas general global group grupo holding holdings import imports
    industrial industrias industries industry inmobiliaria institute insurance internacional international
    inversiones investment investments logistics management manufacturing marine maritime market media national
    network office oil organisation organization partners petroleum products properties relief research resources
    service services servicios shipping shop society solutions store supply systems technologies technology trade
    traders trading transport travel trust union united ventures world
    """.split()  # noqa: SIM905
)
